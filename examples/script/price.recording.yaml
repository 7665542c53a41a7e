# Written by fruxon. Refresh it with: fruxon agents sandbox test FILE --record
version: 1
agent: shipping
runs:
  - input:
      text: What does a parcel of 3 kg cost?
    turns:
      - toolCalls:
          - name: ship__price
            arguments:
              kg: 3
            result: '{"cents": 810}'
      - text: A parcel of 3 kg costs 8.10.
    behaviour:
      provider:
        providerId: scripted
        script:
          - toolCalls:
              - name: ship__price
                arguments:
                  kg: 3
          - text: A parcel of 3 kg costs 8.10.
      systemPrompt:
        template: You quote shipping prices. Never work one out yourself.
      userPrompt:
        template: '{{param.user_query}}'
      mcpServers:
        - ship
      parametersMetadata:
        - name: user_query
          type: STRING
          required: true
          description: The customer's question.
tools:
  - tool: ship
    name: price
    description: The price of a parcel, in cents.
    inputSchema:
      type: object
      properties:
        kg:
          type: integer
          minimum: 1
          maximum: 1000
          description: The weight in whole kilograms.
      required:
        - kg
      additionalProperties: false
