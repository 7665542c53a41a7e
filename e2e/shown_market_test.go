//go:build unix

package e2e

// withListing leaves a relay that lists the tool handbook, which this machine does not define.
const withListing = `coproc testrelay
read -r RELAY <&"${COPROC[0]}"
fruxon tools add handbook --from https://wiki.example.com/handbook --description "The wiki's handbook"
AUTHOR=$(fruxon tools publish handbook --relay "$RELAY" --yes --jq .author)
fruxon tools remove handbook`

func init() {
	exampleSetUp["tools market"] = withListing
	exampleSetUp["tools publish"] = withListing + "\nfruxon tools add wiki --from https://wiki.example.com/mcp --header Authorization"
}
