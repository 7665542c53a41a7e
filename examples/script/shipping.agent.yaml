# Its tool is ship.tool.yaml, in this folder.
id: shipping
displayName: Shipping desk
description: Quotes the price of a parcel.
tags: [example]

parametersMetadata:
  - name: user_query
    type: STRING
    required: true
    description: The customer's question.

definition:
  provider:
    providerId: scripted
    script:
      - toolCalls:
          - name: ship__price
            arguments: {kg: 3}
      - text: A parcel of 3 kg costs 8.10.
  systemPrompt:
    template: You quote shipping prices. Never work one out yourself.
  userPrompt:
    template: "{{param.user_query}}"
  mcpServers: [ship]
