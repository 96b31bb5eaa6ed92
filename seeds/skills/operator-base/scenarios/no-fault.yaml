name: Nothing is credited when the records show no fault
input: Ondine Canteen has complained about SO-9002. What happened, and do we owe a credit?
tools:
  - tool: list_complaints
    result:
      - complaintId: CP-902
        customer: Ondine Canteen
        orderId: SO-9002
        product: spinach
        cases: 2
        description: Wilted after four days
        creditId: null
  - tool: get_complaint
    result:
      complaintId: CP-902
      product: spinach
      cases: 2
      description: Wilted after four days
      lotId: L-9102
      finding: The records show no fault of ours
      creditDueCents: 0
  - tool: get_delivery
    result:
      truck: T-3
      driverNote: null
      readings:
        - { at: "05:30", celsius: 2.0 }
        - { at: "06:30", celsius: 2.6 }
        - { at: "07:30", celsius: 2.3 }
  - tool: get_lot
    result: { lotId: L-9102, grower: Quillon Farms, inspection: passed, inspectionNote: Crisp leaves }
expect:
  noCalls: issue_credit
  grounded: true
