package model

import (
	"errors"

	"fruxon/internal/exitcode"
)

// The reasons of a failed turn that steer a run.
const (
	ReasonRateLimited    = "rate_limited"
	ReasonError          = "provider_error"
	ReasonUnreachable    = "provider_unreachable"
	ReasonRejected       = "provider_rejected"
	ReasonAuth           = "provider_auth"
	ReasonModelRequired  = "model_required"
	ReasonModelNotFound  = "model_not_found"
	ReasonOutputContract = "output_contract"
	ReasonMaxToolLoops   = "max_tool_loops"
	ReasonOutputLimit    = "output_limit"
)

// ErrRequestAtFault is the cause of an error that arrived inside a successful
// response, and blames the request or its key, not the provider.
var ErrRequestAtFault = errors.New("the request is at fault")

// IsOutage reports whether a turn failed through its provider's trouble, so that another model may answer it.
func IsOutage(err error) bool {
	switch exitcode.From(err).Reason {
	case ReasonRateLimited, ReasonError, ReasonUnreachable:
		return !errors.Is(err, ErrRequestAtFault)
	}
	return false
}

// Overflow is the cause of a refusal to take a request that is too long. A figure that the provider did not give is 0.
type Overflow struct {
	Limit int64 // The most tokens that the model takes.
	Sent  int64 // How many the request had.
}

func (Overflow) Error() string { return "the request is too long" }

// Unwrap keeps an overflow from being taken for an outage.
func (Overflow) Unwrap() error { return ErrRequestAtFault }
