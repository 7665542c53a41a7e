# Edit this file or prompt.md, then deploy it with: fruxon apply .
# fruxon apply --schema lists every key.
id: assistant
displayName: Assistant
description: Answers questions briefly.
tags: [starter]

parametersMetadata:
  - name: user_query
    type: STRING
    required: true
    description: What the user asks.

definition:
  provider:
PROVIDER
  systemPrompt:
    file: prompt.md
  userPrompt:
    template: "{{param.user_query}}"
  # Tools are files such as clock.tool.yaml, or MCP servers that fruxon tools add has defined.
  # mcpServers: [clock]
