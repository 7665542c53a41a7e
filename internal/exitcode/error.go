package exitcode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"
)

// Error is a failure that a program can branch on.
type Error struct {
	Code      Code            `json:"exit_code"`
	Reason    string          `json:"reason"` // A stable slug, finer than the exit code.
	Message   string          `json:"message"`
	Hint      string          `json:"hint,omitempty"`    // The next step.
	Retryable bool            `json:"retryable"`         // The same call may succeed later.
	Details   json.RawMessage `json:"details,omitempty"` // The findings or candidates, where there is a list.

	// RetryAfter is how long the other side asked us to wait.
	RetryAfter time.Duration `json:"-"`

	cause error
}

// New formats a message as fmt.Errorf does, so %w keeps the cause.
func New(code Code, reason, format string, args ...any) *Error {
	formatted := fmt.Errorf(format, args...)
	return &Error{Code: code, Reason: reason, Message: formatted.Error(), cause: errors.Unwrap(formatted)}
}

// ReasonCancelled is the reason of Cancelled.
const ReasonCancelled = "cancelled"

// Cancelled is the failure of work that was asked to stop.
func Cancelled() *Error {
	return &Error{Code: Generic, Reason: ReasonCancelled, Message: "Cancelled.", cause: context.Canceled}
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.cause }

// WithHint sets the next step.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// WithDetails attaches a list of findings or candidates.
func (e *Error) WithDetails(list any) *Error {
	e.Details, _ = json.Marshal(list) // Callers pass plain data, which always encodes.
	return e
}

// WithCause sets what errors.Is and errors.As find beneath the failure.
func (e *Error) WithCause(cause error) *Error {
	e.cause = cause
	return e
}

// AsRetryable marks the failure as one that may pass.
func (e *Error) AsRetryable() *Error {
	e.Retryable = true
	return e
}

// From classifies any non-nil error.
func From(err error) *Error {
	var typed *Error
	switch {
	case errors.As(err, &typed):
		return typed
	case errors.Is(err, context.Canceled):
		return Cancelled()
	case errors.Is(err, context.DeadlineExceeded):
		return New(Server, "timeout", "Timed out: %w", err).AsRetryable()
	}
	return New(Generic, "internal", "%w", err)
}

// Is reports whether err is classified as code.
func Is(err error, code Code) bool {
	return err != nil && From(err).Code == code
}

// HasReason reports whether err is classified with reason.
func HasReason(err error, reason string) bool {
	return err != nil && From(err).Reason == reason
}

// Envelope is the last line of stderr when a command fails.
type Envelope struct {
	Error EnvelopeBody `json:"error"`
}

// EnvelopeBody is an Error with the slug of its exit code.
type EnvelopeBody struct {
	Slug string `json:"code" jsonschema:"enum=generic,enum=usage,enum=auth_required,enum=not_found,enum=validation,enum=conflict,enum=server_error,enum=network_error,enum=interactive_required"`
	Error
}

// Envelope wraps the error for stderr.
func (e *Error) Envelope() Envelope {
	return Envelope{EnvelopeBody{Slug: e.Code.Slug(), Error: *e}}
}

// Panicked reports a recovered panic as a failure like any other.
func Panicked(fault any, stack []byte) *Error {
	return New(Generic, "panic", "fruxon hit a bug: %v", fault).
		WithHint("Please report it, with the command and the details of this error (-o json shows them).").
		WithDetails(strings.Split(strings.TrimSpace(string(stack)), "\n"))
}

// Catch returns the failure of work, or its panic as one.
func Catch(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = Panicked(fault, debug.Stack())
		}
	}()
	return work()
}
