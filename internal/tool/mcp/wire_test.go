package mcp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"fruxon/internal/base/redact"
	"fruxon/internal/tool/process"
)

func TestLinesThatOtherServersWrite(t *testing.T) {
	huge := strings.Repeat("x", longestMessage)
	for _, c := range []struct{ line, want string }{
		{"\uFEFF" + `{"jsonrpc":"2.0","id":1,"result":{}}` + "\r", "result 1"},
		{`{"jsonrpc":"2.0","id":9,"method":"ping"}`, "request"},
		{`received {"jsonrpc":"2.0","id":2,"method":"tools/call"}`, ""},
		{`{"id":2,"result":"a log record"}`, ""},
		{`{"jsonrpc": "2.0", "id": 3, "result": {"n": NaN}}`, "error 3"},
		{`{"result":{"id":1,"text":"` + huge + `"},"jsonrpc":"2.0","id":4}`, "error 4"},
		{`{"jsonrpc":"2.0","method":"log","params":"` + huge + `","id":5}`, ""},
	} {
		got := ""
		readMessages(strings.NewReader(c.line+"\n"), func(message jsonrpc.Message) {
			switch response, isResponse := message.(*jsonrpc.Response); {
			case !isResponse:
				got = "request"
			case response.Error != nil:
				got = fmt.Sprint("error ", response.ID.Raw())
			default:
				got = fmt.Sprint("result ", response.ID.Raw())
			}
		}, &process.Output{})
		if got != c.want {
			t.Errorf("%.70s: got %q, want %q", c.line, got, c.want)
		}
	}
}

func TestResultsThatOtherServersWrite(t *testing.T) {
	for answer, want := range map[string]string{
		`{}`: "",
		`{"content":[],"structuredContent":{"n":1e400}}`:                                               `{"n":1e400}`,
		`{"content":[{"type":"video","n":1},null]}`:                                                    `{"type":"video","n":1}` + "\nnull",
		`{"content":[{"type":"image","mimeType":"image/png","data":"PHN2Zz4="}]}`:                      "[image left out: image/png, 5 bytes]",
		`{"content":[{"type":"image","data":"?"}]}`:                                                    "[image left out: not base64]",
		`{"content":[{"type":"resource","resource":{"uri":"u","mimeType":"text/csv","blob":"YSxi"}}]}`: "[resource u]\na,b",
	} {
		if result, err := readResult(json.RawMessage(answer), redact.New()); err != nil || result.Text != want || len(result.Images) > 0 {
			t.Errorf("%s: %+v, %v", answer, result, err)
		}
	}
	for _, answer := range []string{``, `null`, `"done"`, `{"content":"done"}`} {
		if _, err := readResult(json.RawMessage(answer), redact.New()); err == nil {
			t.Errorf("%q passed as a result", answer)
		}
	}
}

func TestAnOddFunctionEntryIsStillUsable(t *testing.T) {
	s := &server{secrets: redact.New()}
	function, usable := s.function(json.RawMessage(`{"description":7,"name":"a","inputSchema":null,"annotations":{"title":"A","readOnlyHint":"true"}}`))
	if !usable || function.ReadOnly || function.Title != "A" || string(function.InputSchema) != `{"type":"object"}` {
		t.Errorf("%+v", function)
	}
}
