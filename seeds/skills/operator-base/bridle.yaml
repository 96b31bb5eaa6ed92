name: operator.base
appliesTo:
  agents: [produce]
tools: [list_complaints, get_complaint, get_delivery, get_lot, list_reports, run_report, issue_credit]
guardrails:
  - on: output
    pattern: \bwe (guarantee|promise)\b
    reason: Only the sales team makes promises to a customer.
budgets:
  session: { tokens: 2000000, time: 30m }
  turn: { writes: 3 }
threshold: 1
