package otlp

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	attempts        = 4
	firstBackoff    = 250 * time.Millisecond
	mostAnswerBytes = 4 << 10
)

// failure is what a request did not deliver. Its cause quotes nothing of the collector's, which may echo a header.
type failure struct {
	spans int
	cause string
	// untaken says that the collector is known not to have the spans, so that sending them again repeats none.
	untaken    bool
	retryAfter time.Duration
}

// newClient follows no redirect, so the headers go to the endpoint and nowhere else.
func newClient(settings *Settings) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: settings.tls, ForceAttemptHTTP2: true,
			// A dial outlives its request, so it needs limits of its own.
			DialContext: (&net.Dialer{Timeout: settings.timeout}).DialContext, TLSHandshakeTimeout: settings.timeout,
			IdleConnTimeout: 30 * time.Second,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func (e *Exporter) send(ctx context.Context, batch [][]byte) failure {
	ctx, cancel := context.WithTimeout(ctx, e.settings.timeout)
	defer cancel()
	body := e.settings.encoding.request(e.settings.resource, e.scope, batch)
	if e.settings.gzip {
		body = compressed(body)
	}
	for attempt := 1; ; attempt++ {
		failed := e.post(ctx, body, len(batch))
		if !failed.untaken || attempt == attempts {
			return failed
		}
		select {
		case <-time.After(max(failed.retryAfter, firstBackoff<<(attempt-1))):
		case <-ctx.Done():
			return failed
		case <-e.closing: // A command does not wait for its collector to recover.
			return failed
		}
	}
}

func compressed(body []byte) []byte {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = writer.Write(body) // A buffer takes everything.
	_ = writer.Close()
	return buffer.Bytes()
}

func (e *Exporter) post(ctx context.Context, body []byte, spans int) failure {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.settings.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return failure{spans: spans, cause: "has an address that cannot be used"}
	}
	request.Header.Set("User-Agent", e.scope.Name+"/"+e.scope.Version)
	for name, values := range e.settings.headers {
		request.Header[name] = values
	}
	request.Header.Set("Content-Type", e.settings.encoding.contentType())
	if e.settings.gzip {
		request.Header.Set("Content-Encoding", "gzip")
	}
	response, err := e.client.Do(request)
	var network *net.OpError
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return failure{spans: spans, cause: "did not answer in time"}
	case errors.As(err, &network) && network.Op == "dial":
		return failure{spans: spans, cause: "cannot be reached", untaken: true}
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return failure{spans: spans, cause: "has a certificate that is not trusted"}
	default:
		return failure{spans: spans, cause: "gave no HTTP answer, as a gRPC port would not"}
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, mostAnswerBytes)) // The status decides.
	status := response.StatusCode
	if status/100 == 2 {
		return failure{spans: min(spans, e.settings.encoding.rejected(answer)), cause: "rejected them"}
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	return failure{
		spans: spans, cause: fmt.Sprintf("answered with status %d", status),
		untaken: status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable, retryAfter: time.Duration(seconds) * time.Second,
	}
}
