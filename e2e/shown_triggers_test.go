//go:build unix

package e2e

func init() {
	const withTrigger = `echo '{"kind": "WEBHOOK", "displayName": "tickets"}' | fruxon triggers create --file -
fruxon triggers bind tickets assistant --map user_query=payload.text`
	for _, verb := range []string{"get", "update", "bind", "unbind", "fire", "events", "delete"} {
		exampleSetUp["triggers "+verb] = withTrigger
	}
}
