# Reads a call's arguments on stdin, and prints the shop's one order. A call with an amount is a refund.
# Refunds are kept in the scratch folder, so they last only until the run ends or pauses.
set -eu
arguments=$(cat)
case $arguments in
*'"order_id":"A-1001"'*) ;;
*)
	echo "There is no such order. Ask the customer to check the id." >&2
	exit 1
	;;
esac
refunded=0
[ ! -f "$TMPDIR/refunded" ] || refunded=$(cat "$TMPDIR/refunded")
amount=$(printf '%s\n' "$arguments" | sed -n 's/.*"amount":\([^,}]*\).*/\1/p')
if [ -n "$amount" ]; then
	refunded=$(awk -v paid="$refunded" -v more="$amount" 'BEGIN { if (more <= 0 || paid + more > 49.901) exit 1; print paid + more }') || {
		echo "The amount must be above 0, and at most what is left to refund." >&2
		exit 1
	}
	echo "$refunded" >"$TMPDIR/refunded"
fi
printf '{"customer":"Ada Okafor","item":"Desk lamp","order_id":"A-1001","refunded":%s,"status":"shipped","total":49.9}\n' "$refunded"
