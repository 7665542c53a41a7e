package provider_test

import (
	"strings"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/providertest"
)

const done = "[DONE]"

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }
func piece(call string) string   { return delta(`"tool_calls":[{` + call + `}]`) }
func finish(reason string) string {
	return `{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`
}

func TestChatToolCallPieces(t *testing.T) {
	const (
		f1   = `"function":{"name":"f","arguments":"{\"n\":1}"}`
		f2   = `"function":{"name":"f","arguments":"{\"n\":2}"}`
		open = `"function":{"name":"f","arguments":"{\"n\":"}`
		one  = `"function":{"arguments":"1}"}`
		two  = `"function":{"arguments":"2}"}`
	)
	for name, c := range map[string]struct {
		pieces []string
		want   string
	}{
		"interleaved":            {[]string{`"index":0,"id":"a",` + open, `"index":1,"id":"b",` + open, `"index":0,` + one, `"index":1,` + two}, `a:f{"n":1} b:f{"n":2}`},
		"no index":               {[]string{`"id":"a",` + open, one, `"id":"b",` + f2}, `a:f{"n":1} b:f{"n":2}`},
		"no index, interleaved":  {[]string{`"id":"a",` + open, `"id":"b",` + open, `"id":"a",` + one, `"id":"b",` + two}, `a:f{"n":1} b:f{"n":2}`},
		"no index and no id":     {[]string{f1, f2}, `:f{"n":1} :f{"n":2}`},
		"always index 0":         {[]string{`"index":0,"id":"a",` + f1, `"index":0,"id":"b",` + f1}, `a:f{"n":1} b:f{"n":1}`},
		"one id for all":         {[]string{`"index":0,"id":"a",` + open, `"index":1,"id":"a",` + f2, `"index":0,"id":"a",` + one}, `a:f{"n":1} a:f{"n":2}`},
		"one id and one index":   {[]string{`"index":0,"id":"a",` + f1, `"index":0,"id":"a","function":{"name":"g","arguments":"{}"}`}, `a:f{"n":1} a:g{}`},
		"new id in each piece":   {[]string{`"index":0,"id":"a",` + open, `"index":0,"id":"b",` + one}, `a:f{"n":1}`},
		"name in each piece":     {[]string{`"index":0,` + open, `"index":0,"function":{"name":"f","arguments":"1}"}`}, `:f{"n":1}`},
		"name in two pieces":     {[]string{`"index":0,"function":{"name":"ge"}`, `"index":0,"function":{"name":"t"}`}, `:get{}`},
		"call sent twice":        {[]string{`"index":0,"id":"a",` + f1, `"index":0,"id":"a",` + f1}, `a:f{"n":1}`},
		"placeholder first":      {[]string{`"index":0,"function":{"name":"f","arguments":"{}"}`, `"index":0,"function":{"arguments":"{\"n\":1}"}`}, `:f{"n":1}`},
		"arguments elsewhere":    {[]string{`"index":2,"id":"a","function":{"name":"f"}`, `"index":1,"function":{"arguments":"{\"n\":1}"}`}, `a:f{"n":1}`},
		"empty arguments":        {[]string{`"index":-7,"function":{"name":"f","arguments":""}`}, `:f{}`},
		"arguments as an object": {[]string{`"function":{"name":"f","arguments":{"n":9007199254740993}}`}, `:f{"n":9007199254740993}`},
		"arguments quoted twice": {[]string{`"function":{"name":"f","arguments":"\"{\\\"n\\\":1}\""}`}, `:f{"n":1}`},
		"malformed arguments":    {[]string{open}, `:f{}{"n":`},
	} {
		t.Run(name, func(t *testing.T) {
			var chunks []string
			for _, fields := range c.pieces {
				chunks = append(chunks, piece(fields))
			}
			equal(t, "calls", callsOf(play(t, "openai", events(append(chunks, finish("stop"), finish("stop"), done)...)).turn(hello)), c.want)
		})
	}
}

func TestChatFraming(t *testing.T) {
	hi := delta(`"content":"Hi"`)
	whole := `{"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}]}`
	for name, response := range map[string]reply{
		"comments":            {SSE: ": ping\n\nevent: ping\ndata: alive\n\ndata:\n\n" + providertest.Events(hi, done)},
		"CRLF and a BOM":      {SSE: "\ufeffdata:" + hi + "\r\n\r\ndata: [DONE] \r\n\r\n"},
		"no last blank line":  {SSE: "data: " + hi + "\n\ndata: [DONE]"},
		"no DONE":             events(hi, finish("stop")),
		"open after DONE":     {SSE: providertest.Events(hi, done), Hang: true},
		"nulls":               events(`{"choices":null,"error":null,"usage":null}`, delta(`"content":null,"tool_calls":null`), hi, done),
		"content in parts":    events(delta(`"content":[{"type":"thinking","thinking":[{"text":"hm"}]},{"type":"text","text":"Hi"}]`), done),
		"message repeated":    events(hi, whole, done),
		"not streamed":        {Body: "\n\n" + whole},
		"JSON called a feed":  {SSE: whole},
		"a feed called JSON":  {Body: providertest.Events(hi, done)},
		"event beyond 64 KiB": events(`{"padding":"`+strings.Repeat("x", 1<<20)+`"}`, hi, done),
	} {
		t.Run(name, func(t *testing.T) { equal(t, "text", play(t, "openai", response).turn(hello).Text, "Hi") })
	}
}

func TestChatCallsThatAreNotStreamed(t *testing.T) {
	const call = `{"function":{"name":"f","arguments":"{}"}}`
	turn := play(t, "openai", reply{Body: `{"choices":[{"message":{"tool_calls":[` + call + `,` + call + `]}}]}`}).turn(hello)
	equal(t, "calls", callsOf(turn), ":f{} :f{}")
}

func TestChatBrokenStreams(t *testing.T) {
	hi := delta(`"content":"Hi"`)
	for name, c := range map[string]struct {
		response reply
		want     verdict
		words    string
	}{
		"ends after text":    {events(hi), passingFault, "truncated"},
		"ends after a call":  {events(piece(`"function":{"name":"f","arguments":"{}"}`), finish("")), passingFault, "truncated"},
		"ends within a line": {reply{SSE: `data: {"choices":[{"del`}, passingFault, "truncated"},
		"only DONE":          {events(done), passingFault, "without an answer"},
		"error chunk":        {events(`{"error":{"code":502,"message":"Upstream died"}}`, done), passingFault, "Upstream died"},
		"error in a choice":  {events(hi, `{"choices":[{"error":{"message":"Gone"}}]}`, done), passingFault, "Gone"},
		"error object":       {events(`{"object":"error","message":"Bad","code":400}`), verdict{exitcode.Server, "provider_error", false}, "Bad"},
		"error event":        {reply{SSE: "event: error\ndata: out of memory\n\n"}, passingFault, "out of memory"},
		"limit in a chunk":   {events(`{"error":{"code":429,"message":"Slow"}}`), verdict{exitcode.Server, "rate_limited", true}, "Slow"},
		"finishes in error":  {events(hi, finish("insufficient_system_resource"), done), passingFault, "gave up"},
		"nameless call":      {events(piece(`"function":{"arguments":"{}"}`), done), passingFault, "without a name"},
	} {
		t.Run(name, func(t *testing.T) { play(t, "openrouter", c.response).fails(c.want, c.words) })
	}
}

func TestChatStopsRunNoCalls(t *testing.T) {
	for ending, want := range map[string]model.Stop{
		finish("length"): model.StopLength, finish("content_filter"): model.StopRefused, delta(`"refusal":"No."`): model.StopRefused,
	} {
		turn := play(t, "openai", events(piece(`"function":{"name":"f","arguments":"{}"}`), ending, done)).turn(hello)
		equal(t, "stop", turn.Stop, want)
		equal(t, "calls", callsOf(turn), "")
	}
}

func TestChatUsage(t *testing.T) {
	counted := func(id string, reports ...string) model.Turn {
		chunks := []string{delta(`"content":"Hi"`), finish("stop")}
		for _, fields := range reports {
			chunks = append(chunks, `{"choices":[],"usage":{`+fields+`}}`)
		}
		return play(t, id, events(append(chunks, done)...)).turn(hello)
	}
	equal(t, "running totals", counted("openai", `"prompt_tokens":9,"completion_tokens":1`, `"prompt_tokens":9,"completion_tokens":2`, ``).Usage,
		model.Usage{InputTokens: 9, OutputTokens: 2})
	equal(t, "Gemini's thinking", counted("google", `"prompt_tokens":9,"completion_tokens":2,"total_tokens":41`).Usage,
		model.Usage{InputTokens: 9, OutputTokens: 32, ThinkingTokens: 30})
	equal(t, "DeepSeek's cache", counted("deepseek", `"prompt_tokens":9,"prompt_cache_hit_tokens":8`).Usage, model.Usage{InputTokens: 9, CachedTokens: 8})
	equal(t, "cost", counted("openrouter", `"cost":0.25,"cost_details":{"upstream_inference_cost":2}`).ReportedCost, new(0.25))
	equal(t, "cost with own key", counted("openrouter", `"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":2}`).ReportedCost, new(2.25))
	equal(t, "free", counted("openrouter", `"cost":0`).ReportedCost, new(0.0))
	equal(t, "another kind of cost", counted("openai", `"cost":{"total":1}`).ReportedCost, nil)
	equal(t, "no counts", warned(counted("openai"), "no token counts"), true)
}

func TestACutPromptIsNamed(t *testing.T) {
	for _, c := range []struct {
		prompt  string
		counted int64
		want    bool
	}{
		{strings.Repeat("some words ", 4000), 2048, true},
		{strings.Repeat("some words ", 4000), 8010, false},
		{strings.Repeat(`{"id":123},`, 4000), 2048, true},
		{strings.Repeat(" ", 50000) + strings.Repeat("-", 50000), 1200, false},
	} {
		turn := play(t, "ollama", reply{Text: "Hi", Usage: model.Usage{InputTokens: c.counted}}).turn(model.Request{Messages: []model.Message{model.UserText(c.prompt)}})
		equal(t, c.prompt[:20], warned(turn, "cut the prompt"), c.want)
	}
}

func TestChatFinishReasons(t *testing.T) {
	for reason, want := range map[string]model.Turn{
		"eos": {}, "STOP": {}, "end_turn": {}, "CONTINUATION": {Stop: model.StopLength}, "RECITATION": {Stop: model.StopRefused},
		"other": {Flaw: model.UnknownFinish},
	} {
		turn := play(t, "openai", events(delta(`"content":"Hi"`), finish(reason), done)).turn(hello)
		equal(t, reason, model.Turn{Stop: turn.Stop, Flaw: turn.Flaw}, want)
		equal(t, reason, warned(turn, `unknown reason, "other"`), want.Flaw != "")
	}
}
