//go:build unix

package e2e

func init() {
	// With no person here, a right line is exit 16. chat_test.go has one.
	exampleSetUp["chat"] = `fruxon() { local code=0; command fruxon "$@" || code=$?; [ $code = 16 ]; }`
}
