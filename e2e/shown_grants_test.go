//go:build unix

package e2e

func init() {
	exampleSetUp["grants remove"] = "fruxon grants add --tool orders --user ana"
}
