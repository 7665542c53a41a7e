# Run it with: fruxon agents draft run invoices -p invoice=@invoice.txt --final --jq '.response | fromjson'
id: invoices
displayName: Invoice reader
description: Turns an invoice into JSON.
tags: [example]

parametersMetadata:
  - name: invoice
    type: ASSET
    required: true
    description: The invoice, as a PDF, an image or text.

definition:
  provider:
    providerId: scripted
    script:
      - text: '{"number": "INV-2041", "supplier": "Lumen Supplies", "currency": "EUR", "total": 107.9}'
  systemPrompt:
    template: You read invoices. Copy each value as it is printed, and use null for one that is missing.
  userPrompt:
    template: "Read {{param.invoice}}."
  outputContract:
    format: JSON
    schema:
      type: object
      properties:
        number: {type: [string, "null"]}
        supplier: {type: [string, "null"]}
        currency: {type: [string, "null"]}
        total: {type: [number, "null"]}
      required: [number, supplier, currency, total]
      additionalProperties: false
