package confine

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
)

const (
	helperArgument = "__confine"
	// helperFailed is what a shell exits with when it cannot execute a program.
	helperFailed = 126
)

// canBeHelper keeps a program that never calls RunHelper, such as a test, from starting itself without end.
var canBeHelper atomic.Bool

// RunHelper becomes the tool if Wrap made the arguments, and then returns only on failure.
// A program that calls Wrap calls this first, in main or TestMain.
func RunHelper(args []string) (exit int, handled bool) {
	canBeHelper.Store(true)
	if len(args) < 3 || args[0] != helperArgument {
		return 0, false
	}
	var allowed plan
	err := json.Unmarshal([]byte(args[1]), &allowed)
	if err == nil {
		err = become(allowed, args[2:])
	}
	fmt.Fprintf(os.Stderr, "fruxon could not start %q confined: %v\n", args[2], err)
	return helperFailed, true
}

func helperProgram() (string, error) {
	if !canBeHelper.Load() {
		return "", errors.New("confine.Wrap needs a program that calls confine.RunHelper first")
	}
	return ownProgram()
}
