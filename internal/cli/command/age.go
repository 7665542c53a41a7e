package command

import (
	"math"
	"strings"
	"time"
)

// ParseAge reads the age past which something is deleted. It needs its unit, as 30 taken for seconds would delete nearly all.
func ParseAge(flag, word string) (time.Duration, error) {
	span, scale := word, int64(1)
	if days, inDays := strings.CutSuffix(word, "d"); inDays && strings.Trim(days, "0123456789.") == "" {
		span, scale = days+"h", 24
	}
	age, err := time.ParseDuration(span)
	if err != nil || age < time.Millisecond || int64(age) > math.MaxInt64/scale {
		return 0, badValue(flag, word).WithHint("Pass an age above zero with its unit, such as 30d, 12h or 90m (minutes).")
	}
	return time.Duration(int64(age) * scale), nil
}
