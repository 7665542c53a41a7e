//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"fruxon/internal/base/jsontext"
)

func init() {
	// The example's server gets a free port, and is stopped once it listens.
	exampleSetUp["serve"] = `fruxon() {
  mkfifo frames
  "$(type -P fruxon)" "$@" --listen 127.0.0.1:0 > frames &
  head -n 1 frames | grep -q '"url"'
  kill $!
  wait $!
}`
}

func startServer(ts *testscript.TestScript, s *script, args []string) {
	startJob(ts, s, append([]string{"serve", "fruxon", "serve", "--listen", "127.0.0.1:0"}, args...))
	server := s.jobs["serve"]
	// Unlike a kill, this lets it stop its tools before the script's folder goes.
	ts.Defer(func() {
		_ = server.process.Process.Signal(syscall.SIGTERM) // The script may have stopped it.
		select {
		case <-server.ended:
		case <-time.After(patience):
		}
	})
	eventually(ts, "the server listens", func() bool {
		if len(server.ended) > 0 {
			ts.Fatalf("the server ended: %s", ts.ReadFile("serve.err"))
		}
		return strings.Contains(ts.ReadFile("serve.out"), "\n")
	})
	ts.Setenv("SERVER_URL", evaluate(ts, lastLine(ts.ReadFile("serve.out")), ".url"))
}

func joinTeam(ts *testscript.TestScript, s *script, _ []string) {
	expectExit(ts, s, []string{"0", "fruxon", "serve", "bootstrap"})
	key := evaluate(ts, s.stdout(ts), ".token")
	startServer(ts, s, nil)
	ts.Setenv("FRUXON_WORKSPACE", "team")
	ts.Setenv("FRUXON_BASE_URL", ts.Getenv("SERVER_URL"))
	ts.Setenv("FRUXON_TOKEN", key)
}

func sendRequest(ts *testscript.TestScript, s *script, args []string) {
	headers, sent := http.Header{}, ""
	for _, arg := range args[2:] {
		if file, isBody := strings.CutPrefix(arg, "@"); isBody {
			sent = ts.ReadFile(file)
		} else {
			name, value, _ := strings.Cut(arg, ": ")
			headers.Set(name, value)
		}
	}
	request, err := http.NewRequest(args[0], args[1], strings.NewReader(sent))
	ts.Check(err)
	if request.Header = headers; headers.Get("Transfer-Encoding") == "chunked" {
		request.ContentLength = -1
	}
	response, err := (&http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	ts.Check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	ts.Check(err)
	if !json.Valid(body) {
		body = jsontext.Of(string(body))
	}
	s.streams = false
	fmt.Fprintf(ts.Stdout(), `{"status":%d,"headers":%s,"body":%s}`, response.StatusCode, jsontext.Of(response.Header), body)
}
