// Package wire is the HTTP that every model API shares: time limits, event
// streams, and failures turned into errors that never hold the key.
package wire

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"fruxon/internal/base/jsontext"
)

const (
	connectLimit = 10 * time.Second
	maxRedirects = 5
)

// Service is one provider at one address.
type Service struct {
	ID      string
	Name    string
	BaseURL *url.URL
	APIKey  string
	// KeyVariable and BaseURLVariable are named in hints.
	KeyVariable     string
	BaseURLVariable string
	// Header goes with every request.
	Header http.Header
	Limits Limits
}

// Limits keep a request from hanging. A zero field takes its default, which is
// long: a local model may have to load, and a reasoning model thinks in silence.
type Limits struct {
	FirstByte time.Duration // Until the response begins.
	Idle      time.Duration // Between two reads of the response.
	Total     time.Duration // For a server that sends keep-alives for ever.
}

func (l Limits) withDefaults() Limits {
	return Limits{FirstByte: cmp.Or(l.FirstByte, 5*time.Minute), Idle: cmp.Or(l.Idle, 5*time.Minute), Total: cmp.Or(l.Total, time.Hour)}
}

var sharedClient = sync.OnceValue(func() *http.Client {
	return &http.Client{
		CheckRedirect: followWithinOrigin,
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectLimit}).DialContext,
			TLSHandshakeTimeout: connectLimit,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 32,
			IdleConnTimeout:     time.Minute,
			ReadBufferSize:      32 << 10,
		},
	}
})

// followWithinOrigin keeps the key and the prompt at the configured address.
// Go's own rule would pass X-Api-Key to any host, and turn a POST into a GET.
func followWithinOrigin(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// Get decodes the JSON at path. No model runs for it, so it waits less.
func (s Service) Get(ctx context.Context, path string, query url.Values, into any) error {
	s.Limits.Total = cmp.Or(s.Limits.Total, 30*time.Second)
	response, err := s.send(ctx, http.MethodGet, path, query, nil)
	if err != nil {
		return err
	}
	defer response.close()
	data, err := s.readJSON(response, response)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return s.Unreadable(err)
	}
	return nil
}

// send returns the body of a successful response.
func (s Service) send(ctx context.Context, method, path string, query url.Values, payload []byte) (*body, error) {
	address := s.BaseURL.JoinPath(path)
	if len(query) > 0 {
		merged := address.Query()
		maps.Copy(merged, query)
		address.RawQuery = merged.Encode()
	}
	watched := watch(ctx, s.Limits.withDefaults())
	watched.modelTurn = method == http.MethodPost
	request, err := http.NewRequestWithContext(watched.ctx, method, address.String(), bytes.NewReader(payload))
	if err != nil {
		watched.close()
		return nil, s.unreachable(err)
	}
	maps.Copy(request.Header, s.Header)
	request.Header.Set("User-Agent", "fruxon")
	if payload != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := sharedClient().Do(request) //nolint:bodyclose // watched takes the body over, and closes it.
	if err != nil {
		defer watched.close()
		return nil, cmp.Or(s.interrupted(watched), error(s.unreachable(err)))
	}
	watched.begin(response.Body)
	if response.StatusCode/100 == 2 {
		return watched, nil
	}
	defer watched.close()
	watched.patience = min(watched.patience, errorBodyWait)
	explanation, _ := io.ReadAll(io.LimitReader(watched, maxErrorBody)) // The status alone is enough to report.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return nil, s.refused(response, explanation)
}

// readJSON reads a body that is not a stream, and fails unless it is JSON.
func (s Service) readJSON(response *body, from io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, MaxEventSize+1))
	size := len(data)
	data = bytes.TrimSpace(data)
	switch excess := jsontext.ModelExtent.Check(data); {
	case err != nil:
		return nil, s.broken(response, err)
	case size > MaxEventSize:
		return nil, s.tooLong("in one piece", MaxEventSize)
	case excess != nil && data[0] == '{':
		return nil, s.tooLarge(excess.Problem)
	case excess != nil:
		return nil, s.notAnAPI(data[:min(len(data), maxErrorBody)])
	case json.Valid(data):
		return data, nil
	case len(data) == 0 || data[0] == '{':
		return nil, s.Truncated()
	}
	return nil, s.notAnAPI(data)
}

// address is the base URL without the parts that may hold a secret.
func (s Service) address() string {
	return s.redact(s.BaseURL.Scheme + "://" + s.BaseURL.Host + strings.TrimSuffix(s.BaseURL.Path, "/"))
}
