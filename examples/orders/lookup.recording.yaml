# Written by fruxon. Refresh it with: fruxon agents sandbox test FILE --record
version: 1
agent: orders
runs:
  - input:
      text: Where is order A-1001?
    turns:
      - text: Let me look that up.
        toolCalls:
          - name: orders__lookup_order
            arguments:
              order_id: A-1001
            result: '{"customer":"Ada Okafor","item":"Desk lamp","order_id":"A-1001","refunded":0,"status":"shipped","total":49.9}'
      - text: Order A-1001, a desk lamp, has shipped.
    behaviour:
      provider:
        providerId: scripted
        script:
          - text: Let me look that up.
            toolCalls:
              - name: orders__lookup_order
                arguments:
                  order_id: A-1001
          - text: Order A-1001, a desk lamp, has shipped.
      systemPrompt:
        template: You answer questions about orders. Look an order up before you say anything about it.
      userPrompt:
        template: '{{param.user_query}}'
      tools:
        - toolKey:
            integrationId: orders
            id: lookup_order
      parametersMetadata:
        - name: user_query
          type: STRING
          required: true
          description: The customer's question.
tools:
  - tool: orders
    name: lookup_order
    description: Returns an order's customer, item, status, total and the amount refunded so far.
    inputSchema:
      type: object
      properties:
        order_id:
          type: string
          description: The order's id, such as A-1001
      required:
        - order_id
      additionalProperties: false
