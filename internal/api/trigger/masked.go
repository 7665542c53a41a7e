package trigger

import (
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/lazy"
)

var secretLabel = lazy.Regexp(`\[secret [^\]]+\]`)

// IsMasked reports whether a mapping shows a label in the place of a secret.
func IsMasked(mapping api.ParameterMapping) bool { return secretLabel().Match(mapping.Value) }

// MaskLike masks the mappings that are masked in shown, so that the two can be compared.
func MaskLike(mappings, shown []api.ParameterMapping) []api.ParameterMapping {
	mappings = slices.Clone(mappings)
	for i, mapping := range mappings {
		for _, other := range shown {
			if IsMasked(other) && other.ParameterName == mapping.ParameterName && other.Kind == mapping.Kind {
				mappings[i] = other
			}
		}
	}
	return mappings
}
