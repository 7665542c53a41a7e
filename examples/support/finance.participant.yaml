# This puts the agent finance on the roster of support, which can then ask it.
kind: AI_AGENT
displayName: Finance
description: Says whether a refund is within policy.
relatedAgentId: finance
bindings:
  support:
    roles: [finance]
