//go:build unix

package e2e

func init() {
	const withOrders = `fruxon tools add orders --command orders-server`
	const withSecret = "fruxon tools add search --command testserver --env SEARCH_KEY\necho example-key | fruxon tools secret set search SEARCH_KEY --stdin"
	exampleSetUp["tools list"] = withOrders
	exampleSetUp["tools get"] = withOrders
	exampleSetUp["tools run"] = `fruxon tools add kit --command testserver`
	exampleSetUp["tools secret check"] = withSecret
	exampleSetUp["tools secret delete"] = withSecret
}
