# Written by fruxon. Refresh it with: fruxon agents sandbox test FILE --record
version: 1
agent: invoices
runs:
  - input:
      attachments:
        - name: invoice.txt
          digest: 30fc25ff5d2514104270b704fb388920d9d08ab0ddff20f51bc75d334231ff00
          parameter: invoice
    turns:
      - text: '{"number": "INV-2041", "supplier": "Lumen Supplies", "currency": "EUR", "total": 107.9}'
    behaviour:
      provider:
        providerId: scripted
        script:
          - text: '{"number": "INV-2041", "supplier": "Lumen Supplies", "currency": "EUR", "total": 107.9}'
      systemPrompt:
        template: You read invoices. Copy each value as it is printed, and use null for one that is missing.
      userPrompt:
        template: Read {{param.invoice}}.
      outputContract:
        format: JSON
        schema:
          type: object
          properties:
            number:
              type:
                - string
                - "null"
            supplier:
              type:
                - string
                - "null"
            currency:
              type:
                - string
                - "null"
            total:
              type:
                - number
                - "null"
          required:
            - number
            - supplier
            - currency
            - total
          additionalProperties: false
      parametersMetadata:
        - name: invoice
          type: ASSET
          required: true
          description: The invoice, as a PDF, an image or text.
tools: []
