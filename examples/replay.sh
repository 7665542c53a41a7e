#!/bin/sh
# Replays the examples' scenarios as docs/ci.md describes, in a home that has no
# tool and is deleted afterwards. `make examples` builds fruxon and calls this.
#
# Usage: replay.sh BIN_DIR
set -eu

bin=$(cd "${1:?Usage: replay.sh BIN_DIR}" && pwd)
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' HUP INT TERM

unset FRUXON_WORKSPACE FRUXON_BASE_URL
export FRUXON_HOME="$scratch/home" FRUXON_AGENT_MODE=0 PATH="$bin:$PATH"

fruxon init
fruxon apply .
fruxon agents sandbox test . --junit "$scratch/report.xml" --summary "$scratch/summary.md"
cat "$scratch/summary.md"
grep -q '<testcase' "$scratch/report.xml"
