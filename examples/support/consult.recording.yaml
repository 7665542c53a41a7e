# Written by fruxon. Refresh it with: fruxon agents sandbox test FILE --record
version: 1
agent: support
runs:
  - input:
      text: My lamp arrived broken. It is order A-1001.
    turns:
      - toolCalls:
          - name: orders__lookup_order
            arguments:
              order_id: A-1001
            result: '{"customer":"Ada Okafor","item":"Desk lamp","order_id":"A-1001","refunded":0,"status":"shipped","total":49.9}'
      - toolCalls:
          - name: fruxon__ask
            arguments:
              to: Finance
              question: The desk lamp of order A-1001, $49.90, arrived broken. May we refund it in full?
            gate:
              kind: CONSULT
              advisor: Finance
              decision: ANSWER
              text: Yes. Goods that arrive damaged are refunded in full, up to $100.
      - toolCalls:
          - name: orders__refund
            arguments:
              order_id: A-1001
              amount: 49.9
            gate:
              kind: APPROVAL
              decision: ""
    behaviour:
      provider:
        providerId: scripted
        script:
          - toolCalls:
              - name: orders__lookup_order
                arguments:
                  order_id: A-1001
          - toolCalls:
              - name: fruxon__ask
                arguments:
                  to: Finance
                  question: The desk lamp of order A-1001, $49.90, arrived broken. May we refund it in full?
          - toolCalls:
              - name: orders__refund
                arguments:
                  order_id: A-1001
                  amount: 49.9
          - toolCalls:
              - name: fruxon__memory_write
                arguments:
                  title: Order A-1001
                  content: The desk lamp arrived broken.
          - text: I am sorry about the lamp. Your refund of $49.90 is on its way.
      systemPrompt:
        template: You help customers with their orders. Look an order up before you say anything about it. Ask Finance before any refund. Remember what went wrong for each customer.
      userPrompt:
        template: '{{param.user_query}}'
      tools:
        - toolKey:
            integrationId: orders
            id: lookup_order
        - toolKey:
            integrationId: orders
            id: refund
          humanApproval: {}
      memoryConfig:
        enabled: true
      parametersMetadata:
        - name: user_query
          type: STRING
          required: true
          description: The customer's message.
    roster:
      - name: Finance
        kind: AI_AGENT
        description: Says whether a refund is within policy.
        roles:
          - finance
        relatedAgentId: finance
answers:
  responders:
    - on: consult
      match:
        advisor: Finance
        question: A-1001
      run_advisor: true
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
  - tool: orders
    name: refund
    mayWrite: true
    description: Pays back part or all of an order, and returns the order. It cannot be undone.
    inputSchema:
      type: object
      properties:
        order_id:
          type: string
          description: The order's id, such as A-1001
        amount:
          type: number
          description: How much to pay back, in US dollars
      required:
        - order_id
        - amount
      additionalProperties: false
