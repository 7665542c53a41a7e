package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

const (
	addCredit = "The account's credit or quota is used up, so trying again will not help. Raise it with the provider, or use another key."
	slowDown  = "Wait and try again, or run fewer agents at once."
	shorten   = "The conversation is too large for the model. Shorten the prompt, offer fewer tools, or start a new session."
)

// refused classifies a response that is not a success.
func (s Service) refused(response *http.Response, body []byte) *exitcode.Error {
	status, said := response.StatusCode, readFault(body)
	words := cmp.Or(s.excerpt(said.message), http.StatusText(status), "no explanation")
	failure := func(code exitcode.Code, reason, what string) *exitcode.Error {
		err := exitcode.New(code, reason, "%s %s (HTTP %d): %s", s.Name, what, status, sentence(words))
		err.RetryAfter = cmp.Or(retryAfter(response.Header, time.Now()), said.retryDelay)
		return err
	}
	rejected := failure(exitcode.Validation, model.ReasonRejected, "rejected the request")
	switch {
	case status < 400:
		words = "to " + cmp.Or(s.excerpt(response.Header.Get("Location")), "no address")
		return failure(exitcode.Network, "provider_unreachable", "redirected the request").
			WithHint("The key goes only to the configured address. Put the final one in %s or the provider config.", s.BaseURLVariable)
	case status == http.StatusTooManyRequests && said.outOfQuota():
		return failure(exitcode.Server, "rate_limited", "has no quota left for this key").WithHint(addCredit)
	case status == http.StatusTooManyRequests:
		return failure(exitcode.Server, "rate_limited", "is limiting requests").WithHint(slowDown).AsRetryable()
	case said.tooManyTools(): // Some gateways pass this on as a 500.
		return failure(exitcode.Validation, ReasonTooManyTools, "takes fewer functions than the agent offers").WithHint(OfferFewerTools)
	case status >= 500, status == http.StatusRequestTimeout, status == http.StatusConflict:
		return failure(exitcode.Server, "provider_error", "failed").WithHint(tryAgain).AsRetryable()
	case status == http.StatusPaymentRequired, said.outOfQuota():
		return rejected.WithHint(addCredit)
	case status == http.StatusForbidden && said.mentions("moderation", "flagged"):
		return rejected.WithHint("Change the prompt or the input.")
	case status == http.StatusProxyAuthRequired:
		return failure(exitcode.Auth, model.ReasonAuth, "is behind a proxy that wants credentials").WithHint("Put them in HTTP_PROXY or HTTPS_PROXY.")
	case status == http.StatusUnauthorized, status == http.StatusForbidden, said.badKey():
		return failure(exitcode.Auth, model.ReasonAuth, "refused access").
			WithHint("Set a key that may use this model, in %s or the provider config.", s.KeyVariable)
	case said.unknownModel(), status == http.StatusNotFound && said.mentions("model", "no endpoints"):
		return failure(exitcode.NotFound, model.ReasonModelNotFound, "does not have this model").
			WithHint("Set definition.provider.model to a name that fruxon llm-providers models %s lists.", s.ID)
	case status == http.StatusNotFound:
		return failure(exitcode.NotFound, model.ReasonModelNotFound, "has no such model or route").WithHint("%s", s.checkAddress())
	case status == http.StatusMethodNotAllowed:
		return rejected.WithHint("%s", s.checkAddress())
	case status == http.StatusRequestEntityTooLarge, said.tooLong():
		return rejected.WithHint(shorten).WithCause(said.overflow())
	}
	return rejected.WithHint("Check that the model takes the settings in definition.provider, and the agent's tools.")
}

// Reported classifies an error that came inside a successful response.
func (s Service) Reported(data []byte) *exitcode.Error {
	said := readFault(data)
	failure := s.Failed(fmt.Sprintf("failed while answering: %s", cmp.Or(said.message, "no explanation")))
	failure.RetryAfter = said.retryDelay
	switch {
	case said.outOfQuota(), said.status == http.StatusPaymentRequired:
		failure.Reason, failure.Hint, failure.Retryable = "rate_limited", addCredit, false
	case said.status == http.StatusTooManyRequests, said.mentions("rate_limit"):
		failure.Reason, failure.Hint = "rate_limited", slowDown
	case said.tooManyTools():
		failure.Code, failure.Reason, failure.Hint, failure.Retryable = exitcode.Validation, ReasonTooManyTools, OfferFewerTools, false
	case said.tooLong():
		failure.Retryable = false
		return failure.WithHint(shorten).WithCause(said.overflow())
	case said.status/100 == 4 && said.status != http.StatusRequestTimeout,
		said.mentions("invalid_request_error", "authentication_error", "permission_error"), said.badKey(), said.badInput():
		failure.Retryable = false
		failure.Hint = "The request itself is at fault. Check its key, definition.provider and the agent's tools."
		return failure.WithCause(model.ErrRequestAtFault)
	}
	return failure
}

// retryAfter reads the wait that a response asks for, or zero.
func retryAfter(header http.Header, now time.Time) time.Duration {
	if wait := counted(header.Get("Retry-After-Ms"), time.Millisecond); wait > 0 {
		return wait
	}
	value := header.Get("Retry-After")
	until, err := http.ParseTime(value)
	if err != nil {
		return counted(value, time.Second)
	}
	// The server's own clock, where it tells it, cancels out any skew.
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		now = sent
	}
	return max(until.Sub(now), 0)
}

func counted(value string, unit time.Duration) time.Duration {
	const longest = 365 * 24 * time.Hour
	if count, err := strconv.ParseFloat(value, 64); err == nil && count > 0 {
		return time.Duration(min(count*float64(unit), float64(longest)))
	}
	return 0
}
