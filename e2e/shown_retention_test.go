//go:build unix

package e2e

func init() {
	exampleSetUp["agents executions delete"] = `RECORD=$(fruxon agents draft run assistant -p user_query=Hello -o id)`
	exampleSetUp["agents executions erase-user"] = `fruxon agents draft run assistant -p user_query=Hello --user-id customer-42`
}
