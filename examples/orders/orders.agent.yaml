# Needs the tool that ./server builds: fruxon tools add orders --command ./orders-server
id: orders
displayName: Order desk
description: Answers questions about orders.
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
      - text: Let me look that up.
        toolCalls:
          - name: orders__lookup_order
            arguments: {order_id: A-1001}
      - text: Order A-1001, a desk lamp, has shipped.
  systemPrompt:
    template: You answer questions about orders. Look an order up before you say anything about it.
  userPrompt:
    template: "{{param.user_query}}"
  # Naming one function offers only that one. mcpServers: [orders] would offer refund too.
  tools:
    - toolKey: {integrationId: orders, id: lookup_order}
