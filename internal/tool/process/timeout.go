package process

import (
	"os"
	"time"

	"fruxon/internal/exitcode"
)

// Timeout is the time limit that a variable sets, or else fallback.
func Timeout(variable string, fallback time.Duration) (time.Duration, error) {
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
