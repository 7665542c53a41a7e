package client

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// piped returns a client whose server is speak, on a connection that a fake clock can drive.
func piped(speak func(io.Writer)) *Client {
	c := Remote("team", "http://server.test", "fx_test")
	c.transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			if request, err := http.ReadRequest(bufio.NewReader(far)); err == nil {
				_, _ = io.Copy(io.Discard, request.Body)
				speak(far)
				_, _ = io.Copy(io.Discard, far) // Silent until the client leaves.
			}
		}()
		return near, nil
	}}
	return c
}

func TestASilentServerIsGivenUpOn(t *testing.T) {
	const stream = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
	const head, hostedHead = stream + api.EngineHeader + ": 1\r\n\r\n", stream + "\r\n"
	for name, server := range map[string]struct {
		says  []string
		lasts time.Duration
	}{
		"before it answers":    {nil, silenceLimit},
		"within a stream":      {[]string{head}, time.Minute + silenceLimit},
		"within a hosted run":  {[]string{hostedHead}, time.Minute + hostedRunSilence},
		"after a few comments": {[]string{head, ": alive\n\n", ": alive\n\n"}, 3*time.Minute + silenceLimit},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := piped(func(w io.Writer) {
					for _, text := range server.says {
						time.Sleep(time.Minute)
						_, _ = io.WriteString(w, text)
					}
				})
				began := time.Now()
				var last error
				for _, last = range Stream(t.Context(), c, api.ExecuteStream, api.AgentPayload[api.RunRequest]{Agent: "bot"}) {
				}
				synctest.Wait()
				if waited := time.Since(began); !exitcode.Is(last, exitcode.Network) || waited != server.lasts {
					t.Errorf("ended with %v after %s, want a network error after %s", last, waited, server.lasts)
				}
			})
		})
	}
}

func TestAToolMayTakeItsWholeTimeLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := piped(func(w io.Writer) {
			time.Sleep(2 * time.Minute)
			_, _ = io.WriteString(w, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 14\r\n\r\n"+`{"response":7}`)
		})
		got, err := Do(t.Context(), c, api.RunIntegrationTool, api.IntegrationPayload[api.ToolRunRequest]{Integration: "calc"})
		if err != nil || string(got.Response) != "7" {
			t.Errorf("got %s, %v", got.Response, err)
		}
	})
}
