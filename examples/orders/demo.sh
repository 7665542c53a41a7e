#!/bin/sh
# Takes the orders agent through schema, validate and run, in a workspace that
# is deleted afterwards. `make demo` builds the two programs and calls this.
#
# Usage: demo.sh BIN_DIR [PROVIDER/MODEL [responses|chat]]
set -eu

bin=$(cd "${1:?Usage: demo.sh BIN_DIR [PROVIDER/MODEL [responses|chat]]}" && pwd)
model=${2:-}
api=${3:-}
agent=$(cd "$(dirname "$0")" && pwd)/orders.agent.yaml
question='Where is order A-1001?'

case $model in
*[!A-Za-z0-9._:@+/-]*) valid=no ;; # It is pasted into YAML below.
'' | ?*/?*) valid=yes ;;
*) valid=no ;;
esac
if [ $valid = no ]; then
	echo "MODEL must be PROVIDER/MODEL, such as ollama/llama3.2." >&2
	exit 2
fi
case ${model:+model}:$api in
: | model: | model:responses | model:chat) ;;
*)
	echo "API must be responses or chat, and needs a MODEL." >&2
	exit 2
	;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' HUP INT TERM
cd "$scratch"

# The caller's own workspace must not receive the demo's agent.
unset FRUXON_WORKSPACE FRUXON_BASE_URL
export FRUXON_HOME="$scratch/home" FRUXON_AGENT_MODE=1 PATH="$bin:$PATH"

# step prints a command as one would type it, then runs it.
step() {
	printf '\n$' >&3
	for word; do
		case $word in
		*' '*) printf " '%s'" "$word" >&3 ;;
		*) printf ' %s' "$word" >&3 ;;
		esac
	done
	printf '\n' >&3
	"$@"
}
exec 3>&1

if [ -z "$model" ]; then
	cp "$agent" orders.agent.yaml
else
	# Swap the body of the provider block, which is all that is indented below it.
	awk -v provider="${model%%/*}" -v model="${model#*/}" -v api="$api" '
		inside && /^    / { next }
		{ print; inside = ($0 == "  provider:") }
		inside { printf "    providerId: \"%s\"\n    model: \"%s\"\n", provider, model }
		inside && api { printf "    api: %s\n", api }
	' "$agent" >orders.agent.yaml
fi

step fruxon init
step fruxon tools add orders --command orders-server
step fruxon apply orders.agent.yaml
step fruxon agents schema orders
step fruxon agents validate orders -p "user_query=$question"

# tee shows frames as they come, but sh gives a pipeline only tee's status.
{
	status=0
	step fruxon agents draft run orders -p "user_query=$question" || status=$?
	echo $status >status
} | tee frames.ndjson
status=$(cat status)
[ "$status" -eq 0 ] || exit "$status"

# Only the server knows the customer of an order; the script and prompts do not.
if grep '^{"type":"tool_result",' frames.ndjson | grep '"status":"succeeded"' | grep -q customer; then
	printf '\nThe agent looked the order up through a real MCP call.\n'
elif [ -n "$model" ]; then
	printf '\nThe run finished, but %s made no successful call to the tool.\n' "$model" >&2
	exit 1
else
	printf '\nThe stream holds no successful MCP call.\n' >&2
	exit 1
fi
