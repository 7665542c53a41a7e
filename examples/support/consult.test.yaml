# Nobody answers the approval, so the run stops there.
name: Finance is asked, and the refund waits for a person
agent: support
contain: true
steps:
  - turn: {text: My lamp arrived broken. It is order A-1001.}
responders:
  - {on: consult, match: {advisor: Finance, question: A-1001}, run_advisor: true}
expect:
  - consulted: Finance
  - outcome: suspended
