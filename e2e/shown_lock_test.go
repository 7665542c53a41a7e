//go:build unix

package e2e

func init() {
	exampleSetUp["tools lock"] = "fruxon tools lock"
}
