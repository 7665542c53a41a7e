//go:build unix && !race

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model/provider/providertest"
)

func listen(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// endless sends opening, and then piece until its reader leaves.
func endless(contentType, opening, piece string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		batch := []byte(strings.Repeat(piece, 1+(64<<10)/len(piece)))
		for _, err := io.WriteString(w, opening); err == nil; {
			_, err = w.Write(batch)
		}
	}
}

const (
	eventsType = "text/event-stream"
	jsonType   = "application/json"
	runFile    = "fruxon agents draft run echo --file a.yaml"
)

func TestModelAnswersAreLimited(t *testing.T) {
	t.Parallel()
	asks := func(provider string, model http.HandlerFunc, capMB, exit int, want string) trial {
		prefix := strings.ToUpper(provider)
		return trial{
			files: map[string]string{"a.yaml": "definition: {provider: {providerId: " + provider + ", model: fake-model}}"},
			env:   []string{prefix + "_BASE_URL=" + listen(t, model) + "/v1", prefix + "_API_KEY=unused"},
			line:  runFile, capMB: capMB, exit: exit, want: want,
		}
	}
	refused := func(provider, opening, piece string) trial {
		return asks(provider, endless(eventsType, opening, piece), 900, 14, reason("answer_too_large"))
	}
	delta := func(fields string) string { return providertest.Events(`{"choices":[{"delta":{` + fields + `}}]}`) }
	words := strings.Repeat("word ", 4000)
	block := providertest.Events(`{"type":"content_block_start","index":0,"content_block":{"type":"thinking"}}`)
	deepCall := providertest.New(providertest.Reply{ToolCalls: []providertest.ToolCall{{Name: "memory_search", Arguments: []byte(`{"a":` + nested(9999) + "}")}}}, providertest.Reply{Text: "Sorry."})
	deep := asks("openai", deepCall.ServeHTTP, 250, 0, "nest more than 200 deep")
	deep.files["a.yaml"] = "definition: {memoryConfig: {enabled: true}, provider: {providerId: openai, model: fake-model}}"
	runTrials(t, map[string]trial{
		"one line":       refused("openai", "data: ", "x"),
		"one event":      refused("openai", "", "data: x\n"),
		"not streamed":   refused("openai", `{"a":"`, "x"),
		"keep-alives":    refused("openai", "", ": "+words+"\n\n"),
		"text":           refused("openai", "", delta(`"content":"`+words+`"`)),
		"thinking":       refused("openai", "", delta(`"reasoning":"`+words+`"`)),
		"arguments":      refused("openai", "", delta(`"tool_calls":[{"index":0,"function":{"arguments":"`+words+`"}}]`)),
		"calls":          refused("openai", "", delta(`"tool_calls":[{"function":{"name":"f","arguments":"{}"}}]`)),
		"values":         refused("openai", providertest.Events(`{"choices":[`+strings.Repeat("{},", 8*mebibyte)+`{}]}`), ":\n\n"),
		"blocks":         refused("anthropic", "", block),
		"one block":      refused("anthropic", block, providertest.Events(`{"type":"content_block_delta","index":0,"delta":{"thinking":"`+words+`"}}`)),
		"deep arguments": deep,
		"just under":     asks("openai", providertest.New(providertest.Reply{Text: strings.Repeat("x", 31*mebibyte)}).ServeHTTP, 1600, 0, `"type":"done"`),
	})
}

// mcpOverHTTP is a server with the function f, on which answer takes over one method.
func mcpOverHTTP(method string, answer func(id string) http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		var message struct {
			ID     json.RawMessage
			Method string
		}
		if json.NewDecoder(request.Body).Decode(&message) != nil || message.ID == nil {
			w.WriteHeader(http.StatusAccepted)
		} else if message.Method == method {
			answer(string(message.ID))(w, request)
		} else {
			mcpResult(`{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"},"tools":[{"name":"f"}]}`)(string(message.ID))(w, request)
		}
	}
}

func mcpResult(result string) func(id string) http.HandlerFunc {
	return func(id string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", jsonType)
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, strings.ReplaceAll(result, "$ID", id))
		}
	}
}

// refBomb takes two to the power of levels steps to refuse a value that is not null.
func refBomb(levels int) string {
	definitions := `"d0":{"type":"null"}`
	for level := range levels {
		definitions += fmt.Sprintf(`,"d%d":{"anyOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, level+1, level)
	}
	return fmt.Sprintf(`{"type":"object","properties":{"a":{"$ref":"#/$defs/d%d"}},"$defs":{%s}}`, levels, definitions)
}

func TestToolAnswersAreLimited(t *testing.T) {
	t.Parallel()
	calls := func(definition, function, arguments, want string) trial {
		body := `definition: {mcpServers: [kit], provider: {providerId: scripted, script: [toolCalls: [{name: ` + function + `, arguments: ` + arguments + `}], text: Done.]}}`
		return trial{files: map[string]string{"a.yaml": body}, line: "fruxon tools add kit " + definition + " >/dev/null; " + runFile, capMB: 500, want: want}
	}
	remote := func(method string, answer func(string) http.HandlerFunc, want string) trial {
		return calls("--from "+listen(t, mcpOverHTTP(method, answer)), "f", "{a: 1}", want)
	}
	pours := func(contentType, opening, piece string) func(string) http.HandlerFunc {
		return func(string) http.HandlerFunc { return endless(contentType, opening, piece) }
	}
	noisy := calls("--command sh --arg -c --arg 'head -c 300000000 /dev/zero >&2; exec testserver'", "echo", "{text: heard}", `"tool_errors":0,"missing_tools":[]`)
	noisy.capMB = 250
	chatty := remote("tools/call", pours(eventsType, "", providertest.Events(`{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"`+strings.Repeat("x", 100_000)+`"}}`)), "no answer within")
	chatty.env = []string{"FRUXON_TOOL_CALL_TIMEOUT=1s"}
	httpTool := calls("", "get", "{}", "cut here, at 32768 KB")
	httpTool.files["shop.yaml"] = "id: kit"
	httpTool.files["get.yaml"] = "{id: get, descriptor: {apiTool: {url: '" + listen(t, endless("text/plain", "", "x")) + "'}}}"
	httpTool.files["a.yaml"] = strings.Replace(httpTool.files["a.yaml"], "mcpServers: [kit]", "tools: [toolKey: {integrationId: kit, id: get}]", 1)
	httpTool.line = "fruxon integrations create --file shop.yaml; fruxon tools create kit --file get.yaml; " + runFile
	runTrials(t, map[string]trial{
		"just under":     calls("--command testserver", "big", fmt.Sprintf("{bytes: %d}", 16*mebibyte-200), "[truncated: "),
		"just over":      calls("--command testserver", "big", fmt.Sprintf("{bytes: %d}", 16*mebibyte), "over the limit of 16 MiB"),
		"endless stdout": calls("--command cat --arg /dev/zero", "f", "{}", "a line with no end"),
		"vast stderr":    noisy,
		"endless body":   remote("tools/call", pours(jsonType, `{"a":"`, "x"), "over the limit of 16 MiB"),
		"endless event":  remote("tools/call", pours(eventsType, "data: ", "x"), "over the limit of 16 MiB"),
		"endless events": chatty,
		"endless list":   remote("tools/list", mcpResult(`{"nextCursor":"$ID","tools":[{"name":"f$ID","description":"`+strings.Repeat("x", 100_000)+`"}]}`), "its list of functions is over the limit"),
		"deep result":    remote("tools/call", mcpResult(`{"structuredContent":`+nested(900)+"}"), "nest more than 200 deep"),
		"wide result":    remote("tools/call", mcpResult(`{"content":[`+strings.Repeat("{},", 5*mebibyte)+"{}]}"), "more than 1000000 values"),
		"costly schema":  remote("tools/list", mcpResult(`{"tools":[{"name":"f","inputSchema":`+refBomb(30)+"}]}"), `"tool_errors":0`),
		"endless API":    httpTool,
	})
}

func TestACostlySchemaPassesNoReply(t *testing.T) {
	t.Parallel()
	reply := `{text: ` + string(jsontext.Of(`{"a":1}`)) + `}`
	body := "definition: {outputContract: {format: JSON, schema: " + refBomb(40) + "}, provider: {providerId: scripted, script: [" + strings.Repeat(reply+",", 3) + "]}}"
	trial{files: map[string]string{"a.yaml": body}, line: runFile, capMB: 250, exit: 12, want: "too much work"}.run(t)
}

func TestServerAnswersAreLimited(t *testing.T) {
	t.Parallel()
	reads := func(command string, server http.HandlerFunc) trial {
		return trial{line: "FRUXON_TOKEN=unused fruxon -w far --base-url " + listen(t, server) + " " + command, capMB: 700, exit: 14, want: reason("response_too_large")}
	}
	pages := reads("agents list --all", func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(w, `{"items":[%s{}],"nextPageToken":"%s1"}`, strings.Repeat("{},", 50_000), request.FormValue("pageToken"))
	})
	pages.capMB = 1000
	const stream = "api POST agents/echo:stream --yes"
	runTrials(t, map[string]trial{
		"endless body": reads("agents list", endless(jsonType, `{"items":["`, "x")),
		"wide body": reads("agents list", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `{"items":[`, strings.Repeat("{},", 8*mebibyte), "{}]}")
		}),
		"endless pages":  pages,
		"endless line":   reads(stream, endless(eventsType, "data: ", "x")),
		"endless events": reads(stream, endless(eventsType, "", providertest.Events(`"`+strings.Repeat("x", 30_000)+`"`))),
	})
}
