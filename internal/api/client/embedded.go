package client

import (
	"io"
	"net/http"
	"runtime/debug"
	"sync"

	"fruxon/internal/base/stack"
	"fruxon/internal/exitcode"
)

// Embedded returns a client that hands its requests to a handler in this
// process. Close calls shutdown once every handler has returned.
func Embedded(workspace string, handler http.Handler, shutdown func()) *Client {
	transport := &inProcess{handler: handler}
	return &Client{workspace: workspace, baseURL: "http://embedded", transport: transport, embedded: true, close: func() {
		transport.handlers.Wait()
		shutdown()
	}}
}

type inProcess struct {
	handler  http.Handler
	handlers sync.WaitGroup
}

func (t *inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	reader, writer := io.Pipe()
	response := &pipedResponse{header: http.Header{}, body: writer, started: make(chan struct{})}
	// A cancelled request is not cut off: its handler still tells how the work ended.
	t.handlers.Go(func() {
		stack.Reserve()
		defer func() {
			if fault := recover(); fault != nil {
				writer.CloseWithError(exitcode.Panicked(fault, debug.Stack()))
			}
			response.WriteHeader(http.StatusOK)
			writer.Close()
		}()
		t.handler.ServeHTTP(response, request)
	})
	<-response.started
	return &http.Response{StatusCode: response.status, Header: response.header, Body: reader}, nil
}

type pipedResponse struct {
	header  http.Header
	status  int
	body    *io.PipeWriter
	started chan struct{}
}

func (r *pipedResponse) Header() http.Header { return r.header }
func (r *pipedResponse) Flush()              { r.WriteHeader(http.StatusOK) }

func (r *pipedResponse) WriteHeader(status int) {
	if r.status == 0 {
		r.status = status
		close(r.started)
	}
}

func (r *pipedResponse) Write(data []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	return r.body.Write(data)
}
