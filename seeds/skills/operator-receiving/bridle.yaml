name: operator.receiving
appliesTo:
  agents: [produce]
  roles: [receiving]
budgets:
  turn: { writes: 1 }
threshold: 1
