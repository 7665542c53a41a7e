package mcp

import (
	"time"

	"fruxon/internal/tool/process"
)

const (
	startTimeoutVariable = "FRUXON_TOOL_START_TIMEOUT"
	callTimeoutVariable  = "FRUXON_TOOL_CALL_TIMEOUT"

	defaultStartTimeout = 30 * time.Second // A first npx run downloads its package.
	defaultCallTimeout  = 2 * time.Minute

	longestMessage      = 16 << 20  // One line of a server's stdout.
	longestSkipped      = 256 << 20 // A line that goes on beyond this is taken to have no end.
	mostFunctions       = 10_000
	longestStructure    = 64 << 10 // Of a larger result, only the text is kept.
	longestInstructions = 8 << 10  // They are in every request to the model.
	mostImages          = 8
)

type timeouts struct {
	start, call time.Duration
}

func readTimeouts() (limits timeouts, err error) {
	if limits.start, err = process.Timeout(startTimeoutVariable, defaultStartTimeout); err != nil {
		return limits, err
	}
	limits.call, err = process.Timeout(callTimeoutVariable, defaultCallTimeout)
	return limits, err
}
