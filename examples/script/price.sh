# Reads {"kg":3} on stdin, and prints the price. fruxon has held the arguments to the schema.
set -eu
kg=$(sed -n 's/^{"kg":\([0-9]*\)}$/\1/p')
if [ -z "$kg" ] || [ "$kg" -gt 30 ]; then
	echo "We ship parcels of 1 to 30 whole kilograms." >&2
	exit 1
fi
echo "{\"cents\": $((450 + 120 * kg))}"
