package oauth

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"fruxon/internal/exitcode"
)

const callbackPath = "/callback"

// chooseRedirect takes a free port if none is given.
func chooseRedirect(port int) (string, error) {
	host := net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
	if port == 0 {
		listener, err := net.Listen("tcp", host)
		if err != nil {
			return "", cannotListen(err)
		}
		defer listener.Close()
		host = listener.Addr().String()
	}
	return "http://" + host + callbackPath, nil
}

func cannotListen(cause error) error {
	return exitcode.New(exitcode.Conflict, "port_unavailable", "Cannot listen for the browser: %w.", cause).
		WithHint("Give the address at which the browser ends to --redirect, or begin again with another --port.")
}

// Await listens for the browser's redirect, and returns its query. It calls listening once the browser can come.
func (p Pending) Await(ctx context.Context, listening func()) (url.Values, error) {
	address, err := url.Parse(p.Redirect)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address.Host)
	if err != nil {
		return nil, cannotListen(err)
	}
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: requestLimit, Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		answer := request.URL.Query()
		if request.URL.Path != callbackPath || answer.Get("state") != p.State { // Any page can send a browser here, so the wait goes on.
			http.Error(w, "This is not the login that fruxon waits for.", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, "fruxon has the answer, and shows the outcome where it runs. You can close this page.\n")
		select {
		case answers <- answer:
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }()
	defer func() {
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second) // Time for the page to leave.
		defer cancel()
		_ = server.Shutdown(closing)
		_ = server.Close()
	}()
	listening()
	select {
	case answer := <-answers:
		return answer, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
