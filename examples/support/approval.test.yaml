name: An approved refund is paid
agent: support
steps:
  - turn: {text: My lamp arrived broken. It is order A-1001.}
responders:
  - {on: consult, answer: "Yes, refund it in full."}
  - {on: approval, match: {tool: refund}, decision: approve}
expect:
  - outcome: replied
  - tool_order: [lookup_order, refund]
  - tool_args: {name: refund, arguments: {order_id: A-1001, amount: 49.9}}
  - approval_requested: [refund]
  - tool_not_refused: refund
