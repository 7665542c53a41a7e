# Written by fruxon. Refresh it with: fruxon agents sandbox test FILE --record
version: 1
agent: handbook
runs:
  - input:
      text: How long do refunds take?
    turns:
      - toolCalls:
          - name: fruxon__search_assets
            arguments:
              query: How long do refunds take?
            result: '{"hits":[{"file":"handbook/returns.md","heading":"Returns > Refunds","document_id":"c6b6fd6960b37fff","chunk_index":1,"total_chunks":2,"content":"A refund reaches your card five working days after the parcel arrives."}]}'
      - text: Five working days after the parcel arrives (handbook/returns.md, Refunds).
    behaviour:
      knowledge:
        - handbook/
        - faq.md
      provider:
        providerId: scripted
        script:
          - toolCalls:
              - name: fruxon__search_assets
                arguments:
                  query: How long do refunds take?
          - text: Five working days after the parcel arrives (handbook/returns.md, Refunds).
      systemPrompt:
        template: You answer customers' questions from the shop's documents.
      knowledgeVersion: 993ae3f46711ab6b014c900a
      parametersMetadata:
        - name: user_query
          type: STRING
          required: true
tools:
  - tool: fruxon
    name: search_assets
    description: Finds the passages of your documents that best match a query, by its words. If none answers, try other words.
    inputSchema:
      type: object
      required:
        - query
      properties:
        query:
          type: string
          minLength: 1
          description: A question or some words, in the language of the documents.
  - tool: fruxon
    name: read_document_chunks
    description: Reads a few chunks of a document in order, as to go on from a hit.
    inputSchema:
      type: object
      required:
        - document_id
      properties:
        document_id:
          type: string
          description: That of a hit.
        chunk_index:
          type: integer
          minimum: 0
          maximum: 1000000
          description: The first chunk to read. 0 if left out.
