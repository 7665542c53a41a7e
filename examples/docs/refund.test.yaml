name: An answer comes from the handbook, and cites it
agent: handbook
steps:
  - turn: {text: "How long do refunds take?"}
expect:
  - outcome: replied
  - tool_args: {name: search_assets, arguments: {query: "How long do refunds take?"}}
  - tool_result: {name: search_assets, includes: handbook/returns.md}
  - reply_contains: handbook/returns.md
