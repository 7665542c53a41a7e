package httpapi

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"
)

const (
	connectLimit     = 10 * time.Second
	mostRedirects    = 5
	longestText      = 32 << 20            // What is kept of a result.
	longestAnswer    = longestText + 1<<20 // What is read. It is more, so that no secret is cut in two before it is masked.
	longestStructure = 64 << 10            // Of a larger result, only the text is kept.
	longestHeader    = 64 << 10
	longestExcerpt   = 2 << 10 // What is kept of a failure.
)

// Dial opens a connection.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// Connection is all that a call needs beside its arguments.
type Connection struct {
	Settings   Values
	Credential *Credential // Nil for none.
	Dial       Dial        // Nil for the default dialer, and the environment's proxy.
	Timeout    time.Duration
}

// Result is what a call came to, with secrets masked.
type Result struct {
	Text       string
	Structured json.RawMessage
	IsError    bool
	Unknown    bool // The request was sent, and no whole answer came.
}

// Call sends the tool's request, at most once.
func (t Tool) Call(ctx context.Context, via Connection, arguments json.RawMessage) Result {
	var given Values
	if json.Unmarshal(arguments, &given) != nil {
		return Result{Text: "Nothing was sent: the arguments are not a JSON object.", IsError: true}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, via.Timeout, fmt.Errorf("the time limit of %s passed", via.Timeout))
	defer cancel()
	result := t.exchange(ctx, via, given)

	result.Text = t.masker(via, given).AnyEscaping(result.Text)
	limit := longestText
	if result.IsError {
		limit = longestExcerpt
	}
	if len(result.Text) > limit {
		result.Text = strings.ToValidUTF8(result.Text[:limit], "") + fmt.Sprintf("\n[The answer is cut here, at %d KB.]", limit>>10)
	}
	wantsStructure := !result.IsError && t.Descriptor.APITool.ResultType != "STRING"
	if wantsStructure && len(result.Text) <= longestStructure && json.Valid([]byte(result.Text)) {
		result.Structured = json.RawMessage(result.Text)
	}
	return result
}

// transport serves one call. net/http repeats a request only on a connection
// that it has used before, or over HTTP/2, and this one has neither.
func (c Connection) transport() *http.Transport {
	transport := &http.Transport{
		DialContext: c.Dial, DisableKeepAlives: true, TLSHandshakeTimeout: connectLimit, MaxResponseHeaderBytes: longestHeader,
		Protocols: new(http.Protocols),
	}
	transport.Protocols.SetHTTP1(true)
	// A proxy would hide the real address from a dialer that judges it.
	if c.Dial == nil {
		transport.DialContext, transport.Proxy = (&net.Dialer{Timeout: connectLimit}).DialContext, http.ProxyFromEnvironment
	}
	return transport
}

func (t Tool) exchange(ctx context.Context, via Connection, arguments Values) Result {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	failed := func(err error) Result {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		if connected.Load() {
			return Result{Text: fmt.Sprintf("The request was sent, and no whole answer came: %v. It may have been carried out.", err), IsError: true, Unknown: true}
		}
		return Result{Text: fmt.Sprintf("Nothing was sent: %v.", err), IsError: true}
	}
	request, err := t.request(ctx, via.Settings, arguments)
	if err != nil {
		return failed(err)
	}
	transport := via.transport()
	for redirects := 0; ; redirects++ {
		if err := via.Credential.sign(request); err != nil {
			return failed(err)
		}
		response, err := transport.RoundTrip(request)
		if err != nil {
			return failed(err)
		}
		body, err := io.ReadAll(io.LimitReader(response.Body, longestAnswer))
		response.Body.Close()
		status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode)))
		target, unmoved := response.Location()
		switch class := response.StatusCode / 100; {
		case class == 2 && err != nil:
			return failed(fmt.Errorf("after %s, %w", status, err))
		case class == 2 && len(body) == 0:
			return Result{Text: status}
		case class == 2:
			return Result{Text: readable(body, response.Header)}
		case class != 3 || unmoved != nil:
			return Result{Text: strings.TrimSuffix(status+": "+readable(body, response.Header), ": "), IsError: true}
		case t.MayWrite() || request.ContentLength > 0 || request.Method != http.MethodGet && request.Method != http.MethodHead:
			return Result{Text: fmt.Sprintf("%s: the request may have been carried out, so it is not sent again to %s", status, target), IsError: true}
		case originOf(target) != originOf(request.URL) || redirects == mostRedirects:
			return Result{Text: fmt.Sprintf("%s: at most %d redirects are followed, and none to another origin. This one is to %s", status, mostRedirects, target), IsError: true}
		}
		request = request.Clone(ctx)
		request.URL = target
	}
}

func readable(body []byte, header http.Header) string {
	if text := string(body); !strings.Contains(text, "\x00") {
		return strings.ToValidUTF8(text, string(utf8.RuneError))
	}
	return fmt.Sprintf("[The answer is not text. Its type is %q.]", header.Get("Content-Type"))
}
