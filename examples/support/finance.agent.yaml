id: finance
displayName: Finance advisor
description: Says whether a refund is within policy.
tags: [example]

definition:
  provider:
    providerId: scripted
    script:
      - text: Yes. Goods that arrive damaged are refunded in full, up to $100.
  systemPrompt:
    template: >-
      You advise the support agent on refunds. Goods that arrive damaged are refunded in full, up to $100.
      Anything else gets store credit.
