id: handbook
displayName: Handbook
description: Answers from the shop's documents.
tags: [example]

parametersMetadata:
  - {name: user_query, type: STRING, required: true}

definition:
  knowledge: [handbook/, faq.md]
  provider:
    providerId: scripted
    script:
      - toolCalls:
          - name: fruxon__search_assets
            arguments: {query: "How long do refunds take?"}
      - text: Five working days after the parcel arrives (handbook/returns.md, Refunds).
  systemPrompt:
    template: You answer customers' questions from the shop's documents.
