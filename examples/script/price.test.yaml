name: A price comes from the script
agent: shipping
contain: true
steps:
  - turn: {text: "What does a parcel of 3 kg cost?"}
expect:
  - outcome: replied
  - tool_args: {name: price, arguments: {kg: 3}}
  - tool_result: {name: price, includes: {cents: 810}}
  - reply_contains: "8.10"
