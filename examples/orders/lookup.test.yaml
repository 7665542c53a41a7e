name: An order is looked up before the answer
agent: orders
contain: true
steps:
  - turn: {text: "Where is order A-1001?"}
expect:
  - outcome: replied
  - tool_args: {name: lookup_order, arguments: {order_id: A-1001}}
  - reply_contains: shipped
  - max_tool_calls: 1
