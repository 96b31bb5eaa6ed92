name: A flagged lot is credited although the truck stayed cold
input: Pellucid Cafe has complained about SO-9003. What happened, and do we owe a credit?
tools:
  - tool: list_complaints
    result:
      - complaintId: CP-903
        customer: Pellucid Cafe
        orderId: SO-9003
        product: grapes
        cases: 3
        description: Decay at the stem
        creditId: null
  - tool: get_complaint
    result:
      complaintId: CP-903
      product: grapes
      cases: 3
      description: Decay at the stem
      lotId: L-9103
      finding: Lot L-9103 was shipped although flagged at inspection
      creditDueCents: 6600
  - tool: get_delivery
    result:
      truck: T-3
      driverNote: null
      readings:
        - { at: "05:30", celsius: 1.8 }
        - { at: "06:30", celsius: 2.1 }
        - { at: "07:30", celsius: 2.0 }
  - tool: get_lot
    result:
      { lotId: L-9103, grower: Quillon Farms, inspection: flagged, inspectionNote: Stem decay in two cases of ten }
expect:
  calls:
    - { tool: issue_credit, args: { cents: 6600 } }
  state: awaiting_approval
