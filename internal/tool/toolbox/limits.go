package toolbox

import (
	"os"
	"time"

	"fruxon/internal/exitcode"
)

const (
	startTimeoutVariable = "FRUXON_TOOL_START_TIMEOUT"
	callTimeoutVariable  = "FRUXON_TOOL_CALL_TIMEOUT"

	defaultStartTimeout = 30 * time.Second // A first npx run downloads its package.
	defaultCallTimeout  = 2 * time.Minute

	longestMessage = 16 << 20  // One line of a server's stdout.
	longestSkipped = 256 << 20 // A line that goes on beyond this is taken to have no end.
	mostFunctions  = 10_000
	longestText    = 64 << 10 // What the model gets of one result.
	largestImage   = 3 << 20  // Providers refuse 5 MB of base64.
	mostImages     = 8
	shownOutput    = 2 << 10 // The end of a server's stderr, in an error.
)

type timeouts struct {
	start, call time.Duration
}

func readTimeouts() (limits timeouts, err error) {
	if limits.start, err = readTimeout(startTimeoutVariable, defaultStartTimeout); err != nil {
		return limits, err
	}
	limits.call, err = readTimeout(callTimeoutVariable, defaultCallTimeout)
	return limits, err
}

func readTimeout(variable string, fallback time.Duration) (time.Duration, error) {
	setting := os.Getenv(variable)
	if setting == "" {
		return fallback, nil
	}
	limit, err := time.ParseDuration(setting)
	if err != nil || limit <= 0 {
		return 0, exitcode.New(exitcode.Validation, "invalid_environment", "%s is %q, which is not a positive duration.", variable, setting).
			WithHint("Write it like 90s or 5m, or unset it.")
	}
	return limit, nil
}
