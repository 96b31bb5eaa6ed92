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
  - tool: get_order
    result:
      orderId: SO-9004
      customer: Harrowgate Deli
      placedOn: "2026-05-04"
      lines:
        - { product: lettuce, lotId: L-9104, casesBilled: 12, casesDelivered: 10, caseCents: 1500, maxCelsius: 4 }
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
