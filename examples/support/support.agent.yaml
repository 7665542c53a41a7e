id: support
displayName: Support
description: Helps customers with their orders, and refunds them.
tags: [example]

parametersMetadata:
  - name: user_query
    type: STRING
    required: true
    description: The customer's message.

definition:
  provider:
    providerId: scripted
    script:
      - toolCalls:
          - name: orders__lookup_order
            arguments: {order_id: A-1001}
      - toolCalls:
          - name: fruxon__ask
            arguments:
              to: Finance
              question: The desk lamp of order A-1001, $49.90, arrived broken. May we refund it in full?
      - toolCalls:
          - name: orders__refund
            arguments: {order_id: A-1001, amount: 49.9}
      - toolCalls:
          - name: fruxon__memory_write
            arguments: {title: Order A-1001, content: The desk lamp arrived broken.}
      - text: I am sorry about the lamp. Your refund of $49.90 is on its way.
  systemPrompt:
    template: >-
      You help customers with their orders. Look an order up before you say anything about it.
      Ask Finance before any refund. Remember what went wrong for each customer.
  userPrompt:
    template: "{{param.user_query}}"
  tools:
    - toolKey: {integrationId: orders, id: lookup_order}
    - toolKey: {integrationId: orders, id: refund}
      humanApproval: {}
  memoryConfig: {enabled: true}
