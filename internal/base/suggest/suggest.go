// Package suggest finds the name that a typo was meant to be.
package suggest

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestName bounds the quadratic comparison; nothing longer is a typo of a name.
const longestName = 128

// Closest returns the candidate nearest to typed, or "" when none is near.
func Closest(typed string, candidates []string) string {
	if typed == "" || len(typed) > longestName {
		return ""
	}
	typed = strings.ToLower(typed)
	limit := min(max(2, len(typed)/3), len(typed)/2)
	best, bestDistance := "", limit+1
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(typed, lower)
		if len(typed) >= 3 && strings.HasPrefix(lower, typed) {
			distance = min(distance, limit)
		}
		if distance == 2 && sameLetters(typed, lower) {
			distance = 1 // Two letters swapped are one slip.
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
}

// Sentence returns `Did you mean X? `, ready to open a hint, or "".
func Sentence(typed string, candidates []string) string {
	if closest := Closest(typed, candidates); closest != "" {
		return "Did you mean " + closest + "? "
	}
	return ""
}
