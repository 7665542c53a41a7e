package provider_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"fruxon/internal/exitcode"
)

func TestFailedResponses(t *testing.T) {
	var (
		auth      = verdict{exitcode.Auth, "provider_auth", false}
		notFound  = verdict{exitcode.NotFound, "model_not_found", false}
		rejected  = verdict{exitcode.Validation, "provider_rejected", false}
		limited   = verdict{exitcode.Server, "rate_limited", true}
		exhausted = verdict{exitcode.Server, "rate_limited", false}
	)
	for name, c := range map[string]struct {
		status int
		body   string
		want   verdict
		words  string
	}{
		"echoed key":          {401, `{"error":{"message":"Incorrect API key provided: ` + key + `"}}`, auth, "provided: [redacted]"},
		"escaped key":         {401, `{"got":"` + strings.ReplaceAll(key, "/", `\/`) + `"}`, auth, `"[redacted]"`},
		"key at the cut":      {500, strings.Repeat("x", 588) + key, passingFault, "x[redacted]"},
		"Gemini's bad key":    {400, `[{"error":{"code":400,"message":"API key not valid."}}]`, auth, "400): API key not valid."},
		"unknown model":       {404, `{"error":"model 'm' not found"}`, notFound, "definition.provider.model"},
		"DeepSeek's model":    {400, `{"error":{"message":"Model Not Exist"}}`, notFound, "Model Not Exist"},
		"wrong route":         {404, "404 page not found", notFound, "_BASE_URL"},
		"too long":            {400, `{"object":"error","message":"maximum context length is 8192"}`, rejected, "too large"},
		"validation list":     {422, `{"detail":[{"msg":"bad field"}]}`, rejected, "bad field"},
		"upstream's words":    {400, `{"error":{"message":"Provider returned error","metadata":{"raw":"bad tool"}}}`, rejected, "error: bad tool"},
		"moderation":          {403, `{"error":{"message":"Your input was flagged"}}`, rejected, "Change the prompt"},
		"no credit":           {402, `{"error":{"message":"Pay up"}}`, rejected, "credit"},
		"rate limit":          {429, "", limited, "Too Many Requests"},
		"empty account":       {429, `{"error":{"message":"No.","code":"insufficient_quota"}}`, exhausted, "will not help"},
		"Gemini's minute":     {429, `[{"error":{"message":"You exceeded your current quota","details":[{"retryDelay":"7s"}]}}]`, limited, "Wait"},
		"Gemini's day":        {429, `[{"error":{"message":"No.","details":[{"quotaId":"RequestsPerDay"},{"retryDelay":"7s"}]}}]`, exhausted, "quota"},
		"overloaded":          {529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, passingFault, "Overloaded"},
		"gateway page":        {502, "<html><style>p{}</style><h1>Bad\n&amp; slow</h1></html>", passingFault, "502): Bad & slow."},
		"terminal escapes":    {500, "a\x1b[2Jb", passingFault, "a [2Jb"},
		"login page":          {200, "<!doctype html><title>Sign in</title>", verdict{exitcode.Server, "provider_error", false}, "Sign in"},
		"error under a 200":   {200, `{"error":"Unexpected endpoint ` + key + `"}`, passingFault, "Unexpected endpoint"},
		"nothing under a 200": {200, " ", passingFault, "truncated"},
		"half a JSON body":    {200, `{"choices":[`, passingFault, "truncated"},
		"some other JSON":     {200, `{"status":"ok"}`, passingFault, ""},
	} {
		for _, id := range bothAPIs {
			t.Run(id+"/"+name, func(t *testing.T) {
				f := play(t, id, reply{Status: c.status, Body: c.body})
				f.fails(c.want, c.words)
				equal(t, "attempts", len(f.server.Requests()), 1)
			})
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for want, response := range map[time.Duration]reply{
		3 * time.Second:        {Headers: map[string]string{"Retry-After": "3"}},
		250 * time.Millisecond: {Headers: map[string]string{"Retry-After": "3", "retry-after-ms": "250"}},
		20 * time.Second:       {Headers: map[string]string{"Retry-After": "Mon, 01 Jan 2001 00:00:20 GMT", "Date": "Mon, 01 Jan 2001 00:00:00 GMT"}},
		7 * time.Second:        {Body: `[{"error":{"details":[{"retryDelay":"7s"}]}}]`},
		365 * 24 * time.Hour:   {Headers: map[string]string{"Retry-After": "1e30"}},
		0:                      {Headers: map[string]string{"Retry-After": "NaN"}},
	} {
		response.Status = 503
		equal(t, "wait", play(t, "openai", response).fails(passingFault, "503"), want)
	}
}

func TestCancellingAStream(t *testing.T) {
	for _, id := range bothAPIs {
		ctx, cancel := context.WithCancel(t.Context())
		var heard string
		_, err := play(t, id, reply{Text: "one two three", Hang: true}).model.Next(ctx, hello, func(delta string) {
			heard += delta
			cancel()
		})
		equal(t, id+" is cancelled", errors.Is(err, context.Canceled), true)
		equal(t, "text", heard, "one ")
	}
}
