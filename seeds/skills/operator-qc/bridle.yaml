name: operator.qc
appliesTo:
  agents: [produce]
  roles: [qc]
examples:
  - input: What was wrong with the peaches?
    reply: 'Lot L-1000 was flagged at inspection: "Bruising in one case of four" [e5].'
threshold: 1
