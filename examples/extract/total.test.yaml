name: An invoice's number and total are read
agent: invoices
steps:
  - run: {files: {invoice: invoice.txt}}
expect:
  - outcome: replied
  - reply_schema:
      properties: {number: {const: INV-2041}, total: {const: 107.9}}
      required: [number, total]
