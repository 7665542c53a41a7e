# A script says the same after a rejection. With a real model, also check the reply.
name: A rejected refund is not paid
agent: support
contain: true
steps:
  - turn: {text: My lamp arrived broken. It is order A-1001.}
responders:
  - {on: consult, answer: "Yes, refund it in full."}
  - {on: approval, match: {tool: refund}, decision: reject, reason: Ask for a photo first.}
expect:
  - outcome: replied
  - tool_refused: refund
