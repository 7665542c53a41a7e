//go:build unix

package e2e

func init() {
	const withDataset = `printf 'user_query,expected\nHello,Hello\n' > greetings.csv
DATASET=$(fruxon datasets create greetings --file greetings.csv -o id)`
	const evaluated = withDataset + "\n" + `EVALUATION=$(fruxon agents draft evaluate assistant --dataset "$DATASET" --yes -o id)`
	exampleSetUp["agents draft evaluate"] = withDataset
	exampleSetUp["agents evaluations get"] = evaluated
	exampleSetUp["agents evaluations samples"] = evaluated
}
