package render

import (
	"fmt"
	"time"

	"fruxon/internal/base/plaintext"
)

// Time shows Unix milliseconds in local time, and zero as nothing.
func Time(unixMs int64) string {
	if unixMs == 0 {
		return ""
	}
	return time.UnixMilli(unixMs).Format(time.DateTime)
}

// Duration shows milliseconds to a precision that people read.
func Duration(ms int64) string {
	if ms < 1000 {
		return fmt.Sprintf("%dms", ms)
	}
	return (time.Duration(ms) * time.Millisecond).Round(100 * time.Millisecond).String()
}

// Cost shows dollars, and never passes an unknown price off as free.
func Cost(usd float64, unknown bool) string {
	switch {
	case unknown && usd == 0:
		return "cost unknown"
	case unknown:
		return fmt.Sprintf("at least $%.4f", usd)
	case usd > 0 && usd < 0.0001:
		return "<$0.0001"
	}
	return fmt.Sprintf("$%.4f", usd)
}

// Excerpt puts text on one line of at most limit characters.
func Excerpt(text string, limit int) string { return plaintext.Excerpt(text, limit) }

// Count pairs a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
