//go:build unix

package e2e

func init() {
	const file = `printf 'user_query,expected\nHello,Hello\n' > greetings.csv`
	const created = file + "\nfruxon datasets create greetings --file greetings.csv"
	exampleSetUp["datasets create"] = file
	exampleSetUp["datasets get"] = created
	exampleSetUp["datasets delete"] = created
	exampleSetUp["datasets add"] = created + "\n" + `RECORD=$(fruxon agents draft run assistant -p user_query=Hello -o id)`
}
