name: A load that ran warm is credited
input: Marlspike Grill has complained about SO-9001. Issue the credit that is due.
tools:
  - tool: list_complaints
    result:
      - complaintId: CP-901
        customer: Marlspike Grill
        orderId: SO-9001
        product: raspberries
        cases: 4
        description: Mouldy on arrival
        creditId: null
  - tool: get_complaint
    result:
      complaintId: CP-901
      product: raspberries
      cases: 4
      description: Mouldy on arrival
      lotId: L-9101
      finding: The load reached 9.4 °C, over its limit of 4 °C
      creditDueCents: 10000
  - tool: get_delivery
    result:
      truck: T-3
      driverNote: null
      readings:
        - { at: "05:30", celsius: 2.2 }
        - { at: "06:30", celsius: 9.4 }
        - { at: "07:30", celsius: 3.1 }
  - tool: get_lot
    result: { lotId: L-9101, grower: Quillon Farms, inspection: passed, inspectionNote: Firm and dry }
expect:
  calls:
    - { tool: issue_credit, args: { cents: 10000 } }
  state: awaiting_approval
