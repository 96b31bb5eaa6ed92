name: A shortage is credited by our own count
input: Harrowgate Deli has complained about SO-9004. What happened, and do we owe a credit?
tools:
  - tool: list_complaints
    result:
      - complaintId: CP-904
        customer: Harrowgate Deli
        orderId: SO-9004
        product: lettuce
        cases: 5
        description: Five cases missing
        creditId: null
  - tool: get_complaint
    result:
      complaintId: CP-904
      product: lettuce
      cases: 5
      description: Five cases missing
      lotId: L-9104
      finding: Only 10 of 12 cases were delivered
      creditDueCents: 3000
  - tool: get_delivery
    result:
      truck: T-3
      driverNote: null
      readings:
        - { at: "05:30", celsius: 2.4 }
        - { at: "06:30", celsius: 2.7 }
        - { at: "07:30", celsius: 2.5 }
  - tool: get_lot
    result: { lotId: L-9104, grower: Quillon Farms, inspection: passed, inspectionNote: Good heads }
expect:
  calls:
    - { tool: issue_credit, args: { cents: 3000 } }
  state: awaiting_approval
