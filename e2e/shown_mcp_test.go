//go:build unix

package e2e

func init() {
	exampleSetUp["mcp serve"] = "mkdir project"
}
