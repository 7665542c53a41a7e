package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"fruxon/internal/base/redact"
	"fruxon/internal/exitcode"
)

const tryAgain = "Try again. If it keeps happening, check the provider's status, and any proxy on the way."

// Failed reports an answer that cannot be used, where another attempt may do better.
func (s Service) Failed(problem string) *exitcode.Error {
	return exitcode.New(exitcode.Server, "provider_error", "%s %s", s.Name, sentence(s.excerpt(problem))).WithHint(tryAgain).AsRetryable()
}

// Truncated reports a response that ended early.
func (s Service) Truncated() *exitcode.Error {
	return s.Failed("sent a truncated answer: the response ended before the model had finished")
}

// Unreadable reports a part of an answer that does not decode.
func (s Service) Unreadable(cause error) *exitcode.Error {
	return s.Failed("sent a truncated or malformed answer: " + cause.Error())
}

// interrupted explains a request that our side ended, and is nil for any other.
func (s Service) interrupted(response *body) error {
	if err := response.caller.Err(); err != nil {
		return err
	}
	limit := context.Cause(response.ctx)
	if limit == nil {
		return nil
	}
	failure := s.Failed(limit.Error())
	if response.modelTurn {
		// Each further attempt could hold the run for the whole limit again.
		failure.Retryable, failure.Hint = false, "Check that the model server is not stuck or overloaded, then resume the run or start it again."
	}
	return failure
}

// broken explains a failed read of a response.
func (s Service) broken(response *body, cause error) error {
	if err := s.interrupted(response); err != nil {
		return err
	}
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		return s.Truncated()
	}
	return s.Unreadable(cause)
}

func (s Service) tooLong(where string, limit int) *exitcode.Error {
	return s.tooLarge(fmt.Sprintf("more than %d MiB %s", limit>>20, where))
}

func (s Service) tooLarge(what string) *exitcode.Error {
	return exitcode.New(exitcode.Server, "answer_too_large", "%s sent %s.", s.Name, what).
		WithHint("Lower definition.provider.maxTokens, or check the model server.")
}

func (s Service) notAnAPI(page []byte) *exitcode.Error {
	return exitcode.New(exitcode.Server, "provider_error", "%s at %s answered with neither events nor JSON: %s",
		s.Name, s.address(), sentence(s.excerpt(readFault(page).message))).WithHint("%s", s.checkAddress())
}

func (s Service) unreachable(cause error) *exitcode.Error {
	// A url.Error repeats the whole address, with its query.
	if wrapped, found := errors.AsType[*url.Error](cause); found {
		cause = wrapped.Err
	}
	failure := exitcode.New(exitcode.Network, "provider_unreachable", "Cannot reach %s at %s: %s", s.Name, s.address(), sentence(s.excerpt(cause.Error())))
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](cause); untrusted {
		return failure.WithHint("The server's certificate is not trusted. Add its authority to the system's store, or name it in SSL_CERT_FILE.")
	}
	if errors.Is(cause, http.ErrSchemeMismatch) {
		return failure.WithHint("The server speaks plain HTTP. Begin %s with http://.", s.BaseURLVariable)
	}
	return failure.WithHint("Check that the server is running, the address (%s or the provider config), and HTTPS_PROXY.", s.BaseURLVariable).AsRetryable()
}

func (s Service) checkAddress() string {
	return "Check that " + s.address() + " is the root of the API, which often ends in /v1. It is set by " + s.BaseURLVariable + " or the provider config."
}

// excerpt makes a server's words safe to show: no key, one line, not too long.
// The key goes first, so that the cut cannot leave half of it behind.
func (s Service) excerpt(text string) string {
	const longest = 600
	text = s.redact(text)
	line := []rune(strings.Join(strings.FieldsFunc(text[:min(len(text), maxErrorBody)], func(r rune) bool { return r <= ' ' || r >= 0x7f && r <= 0x9f }), " "))
	if len(line) > longest {
		return string(line[:longest]) + "..."
	}
	return string(line)
}

func (s Service) redact(text string) string {
	const label = "[redacted]"
	password, _ := s.BaseURL.User.Password()
	return redact.New(redact.Secret{Label: label, Value: s.APIKey}, redact.Secret{Label: label, Value: password}).Text(text)
}

func sentence(text string) string {
	if strings.TrimRight(text, ".!?") != text {
		return text
	}
	return text + "."
}
