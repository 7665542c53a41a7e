//go:build unix

package e2e

func init() {
	const withWiki = `fruxon tools add wiki --from "$WIKI_URL"` + "\nexport WIKI_CLIENT_SECRET=" + machineSecret
	exampleSetUp["tools login"] = withWiki
	exampleSetUp["tools logout"] = withWiki + "\nfruxon tools login wiki --client-credentials --client-id ci"
}
