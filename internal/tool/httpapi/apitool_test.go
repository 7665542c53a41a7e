package httpapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

const secret = "s3cr/et+k=y&z"

var base = []api.Parameter{{Name: "base"}}

func toolOf(descriptor api.APITool) Tool {
	return Tool{
		ToolHeading:        api.ToolHeading{ID: "call", IntegrationID: "shop"},
		ParametersMetadata: []api.Parameter{{Name: "a"}, {Name: "b", Type: api.JSON}}, Descriptor: api.Descriptor{APITool: &descriptor},
	}
}

// serve returns a connection whose key goes in the query, and a count of the requests that arrive.
func serve(t *testing.T, handler http.HandlerFunc) (Connection, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	method := api.AuthMethod{Type: api.APIKeyAuth, AuthSettings: api.AuthSettings{Parameters: api.AuthPlace{QueryName: "key"}}}
	return Connection{Settings: Values{"base": jsontext.Of(server.URL)}, Credential: &Credential{method, secret, server.URL}, Timeout: time.Minute}, &requests
}

func TestArgumentsStayInTheirPlace(t *testing.T) {
	via, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, strings.TrimSpace(r.RequestURI+" "+r.Header.Get("X-A")+string(body)))
	})
	via.Credential = nil
	const refused = "Nothing was sent"
	inPath := api.APITool{URL: "{{base}}/é/{{a}}/x"}
	inHeader := api.APITool{URL: "{{base}}", Headers: map[string]string{"X-A": "{{a}}"}}
	for _, test := range []struct {
		descriptor      api.APITool
		arguments, want string
	}{
		{inPath, `{"a":"b/c?d#e:f {{base}}","base":"x"}`, "/%C3%A9/b%2Fc%3Fd%23e%3Af%20%7B%7Bbase%7D%7D/x"},
		{inPath, `{"a":"%2e%2e"}`, "/%C3%A9/%252e%252e/x"},
		{inPath, `{"a":".."}`, refused}, {inPath, `{"a":"../y"}`, refused}, {inPath, `{"a":"y\\.."}`, refused},
		{inPath, `{"a":"..;"}`, refused}, {inPath, `{"a":"/"}`, refused}, {inPath, `{}`, refused},
		{api.APITool{URL: "{{base}}/{{a}}{{b}}"}, `{"a":".","b":"."}`, refused},
		{api.APITool{URL: "{{base}}/?q={{a}}", QueryParameters: map[string]string{"t": "{{b}}"}}, `{"a":"1&x=2","b":[1,"z"]}`, "/?q=1%26x%3D2&t=1&t=z"},
		{api.APITool{URL: "{{base}}/?q={{a}}&n=1"}, `{}`, "/?n=1"},
		{inHeader, `{"a":"one"}`, "/ one"}, {inHeader, `{"a":"one\r\nX-B: two"}`, refused},
		{api.APITool{URL: "{{base}}", Body: jsontext.Of(`{"s":"\"{{a}}","v":{{a}},"n":{{b}}}`)}, `{"a":"\",\"x","b":9007199254740993}`, `/ {"s":"\"\",\"x","v":"\",\"x","n":9007199254740993}`},
		{api.APITool{URL: "{{base}}", Body: []byte(`{"s":["to {{a}}", "{{b}}"],"v":"{{b}}"}`)}, `{"a":"\""}`, `/ {"s":["to \""]}`},
		{api.APITool{URL: "{{base}}", FormParameters: map[string]string{"f": "{{a}}"}}, `{"a":"1&g=2"}`, "/ f=1%26g%3D2"},
		{api.APITool{URL: "{{base}}", Headers: map[string]string{"content-type": "text/xml"}, Body: jsontext.Of("<a>{{a}}</a>")}, `{"a":"</a>"}`, "/ <a>&lt;/a&gt;</a>"},
	} {
		tool := toolOf(test.descriptor)
		if err := tool.Check(base); err != nil {
			t.Fatal(err)
		}
		got := tool.Call(t.Context(), via, []byte(test.arguments))
		if got.Text != test.want && (test.want != refused || !strings.HasPrefix(got.Text, refused)) || got.Unknown {
			t.Errorf("%s: got %+v, want %s", test.arguments, got, test.want)
		}
	}
}

func TestCheckRefuses(t *testing.T) {
	for reason, descriptors := range map[string][]api.APITool{
		"argument_in_host":       {{URL: "{{a}}/x"}, {URL: "https://{{a}}.example.com"}, {URL: "https://example.com{{a}}"}, {URL: "https://example.com:{{a}}/"}, {URL: "{{base}}{{a}}"}},
		"undeclared_placeholder": {{URL: "{{base}}/{{c}}"}, {URL: "{{base}}", Body: []byte(`["{{c}}"]`)}},
		"invalid_header":         {{URL: "{{base}}", Headers: map[string]string{"host": "{{a}}"}}},
		"unsupported_capability": {{URL: "{{base}}", ResultTransformExpression: "items"}},
		"invalid_tool":           {{URL: "ftp://example.com"}, {URL: "https://me:pw@example.com"}, {URL: "{{base}}?{{a}}=1"}, {URL: "{{base}}", Body: jsontext.Of("a={{a}}")}},
	} {
		for _, descriptor := range descriptors {
			if err := toolOf(descriptor).Check(base); !exitcode.HasReason(err, reason) {
				t.Errorf("%+v: got %v, want %s", descriptor, err, reason)
			}
		}
	}
}

func TestOutcomes(t *testing.T) {
	other, strays := serve(t, func(http.ResponseWriter, *http.Request) {})
	via, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch key := r.URL.Query().Get("key"); r.URL.Path {
		case "/echo":
			fmt.Fprint(w, key, " ", r.URL.RawQuery, " ", strings.ToLower(url.QueryEscape(key)), " ", strings.NewReplacer("/", `\/`, "&", `\u0026`).Replace(key))
		case "/moved":
			http.Redirect(w, r, "/echo", http.StatusTemporaryRedirect)
		case "/away":
			http.Redirect(w, r, other.Credential.Origin+"/?"+r.URL.RawQuery, http.StatusFound)
		case "/drop":
			panic(http.ErrAbortHandler)
		case "/big":
			fmt.Fprint(w, strings.Repeat("x", longestText-4), key, strings.Repeat("x", 2*longestAnswer))
		}
	})
	for _, test := range []struct {
		method, path, want string
		requests           int32
		failed, unknown    bool
	}{
		{"GET", "moved", "[secret of shop] key=[secret of shop] [secret of shop] [secret of shop]", 2, false, false},
		{"POST", "moved", "not sent again", 1, true, false},
		{"GET", "away", "none to another origin", 1, true, false},
		{"GET", "drop", "no whole answer", 1, true, true},
		{"POST", "drop", "no whole answer", 1, true, true},
		{"GET", "big", "cut here", 1, false, false},
		{"DELETE", "empty", "HTTP 200 OK", 1, false, false},
	} {
		got := toolOf(api.APITool{HTTPMethod: test.method, URL: "{{base}}/" + test.path}).Call(t.Context(), via, []byte("{}"))
		if sent := requests.Swap(0); !strings.Contains(got.Text, test.want) || strings.Contains(got.Text, "s3cr") || sent != test.requests || got.IsError != test.failed || got.Unknown != test.unknown {
			t.Errorf("%+v: %d requests, %.200q, %v, %v", test, sent, got.Text, got.IsError, got.Unknown)
		}
	}
	via.Settings = other.Settings
	if got := toolOf(api.APITool{URL: "{{base}}"}).Call(t.Context(), via, []byte("{}")); !got.IsError || strays.Load() != 0 {
		t.Errorf("the other origin got %d requests: %+v", strays.Load(), got)
	}
}

func TestOnlyASentRequestIsUnknown(t *testing.T) {
	via, _ := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	tool := toolOf(api.APITool{HTTPMethod: "POST", URL: "{{base}}"})
	via.Timeout = 500 * time.Millisecond
	if got := tool.Call(t.Context(), via, []byte("{}")); !got.Unknown || !strings.Contains(got.Text, "time limit") {
		t.Errorf("got %+v", got)
	}
	via.Dial = func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("forbidden") }
	if got := tool.Call(t.Context(), via, []byte("{}")); got.Unknown || got.Text != "Nothing was sent: forbidden." {
		t.Errorf("got %+v", got)
	}
}
