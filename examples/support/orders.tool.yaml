# A stand-in for a shop. The tests replay without it; for a live run, approve it with: fruxon tools install orders
id: orders
description: Looks up and refunds orders.
functions:
  - name: lookup_order
    description: Returns an order's customer, item, status, total and the amount refunded so far.
    parameters:
      type: object
      properties:
        order_id: {type: string, description: "The order's id, such as A-1001"}
      required: [order_id]
      additionalProperties: false
    readOnly: true
    run: [sh, orders.sh]
  - name: refund
    description: Pays back part or all of an order, and returns the order. It cannot be undone.
    parameters:
      type: object
      properties:
        order_id: {type: string, description: "The order's id, such as A-1001"}
        amount: {type: number, description: "How much to pay back, in US dollars"}
      required: [order_id, amount]
      additionalProperties: false
    run: [sh, orders.sh]
