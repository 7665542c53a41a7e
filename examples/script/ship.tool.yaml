# Approve it with: fruxon tools install ship
id: ship
description: Prices parcels.
functions:
  - name: price
    description: The price of a parcel, in cents.
    parameters:
      type: object
      properties:
        kg: {type: integer, minimum: 1, maximum: 1000, description: The weight in whole kilograms.}
      required: [kg]
      additionalProperties: false
    readOnly: true
    run: [sh, price.sh]
