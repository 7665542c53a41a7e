package otlp

import (
	"cmp"
	"encoding/binary"
	"errors"
	"strconv"
	"strings"

	"fruxon/internal/base/tracecontext"
)

// Sampler says which traces are sent.
type Sampler struct {
	followsParent bool
	share         float64
}

func (s *Sampler) read(env environment) error {
	var kind string
	kind, s.followsParent = strings.CutPrefix(strings.ToLower(cmp.Or(env.get("OTEL_TRACES_SAMPLER"), "parentbased_always_on")), "parentbased_")
	switch kind {
	case "always_on":
		s.share = 1
	case "always_off":
		s.share = 0
	case "traceidratio":
		share, err := strconv.ParseFloat(cmp.Or(env.get("OTEL_TRACES_SAMPLER_ARG"), "1"), 64)
		if inRange := share >= 0 && share <= 1; err != nil || !inRange {
			return errors.New("OTEL_TRACES_SAMPLER_ARG must be a number from 0 to 1")
		}
		s.share = share
	default:
		return errors.New("OTEL_TRACES_SAMPLER must be always_on, always_off or traceidratio, with or without parentbased_ before it")
	}
	return nil
}

// Keeps gives the same answer for a trace in every process.
func (s Sampler) Keeps(trace [16]byte, parent tracecontext.Parent) bool {
	if s.followsParent && parent.Valid() {
		return parent.Sampled
	}
	const randomValues = 1 << 56 // Only an id's last seven bytes need be random.
	return binary.BigEndian.Uint64(trace[8:])%randomValues < uint64(s.share*randomValues)
}
