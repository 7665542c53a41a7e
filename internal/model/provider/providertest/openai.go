package providertest

import (
	"fmt"
	"io"
)

func writeChatCompletion(out io.Writer, reply Reply, number int) {
	chunk := func(out io.Writer, fields string) {
		fmt.Fprintf(out, `data: {"id":"chatcmpl-%d","object":"chat.completion.chunk","created":%d,"model":%q,%s}`+"\n\n",
			number, createdAt, Model, fields)
	}
	delta := func(out io.Writer, fields, finish string) {
		chunk(out, `"choices":[{"index":0,"delta":{`+fields+`},"finish_reason":`+finish+`}]`)
	}
	delta(out, `"role":"assistant","content":""`, "null")
	if reply.Thinking != "" {
		delta(out, `"reasoning_content":`+quote(reply.Thinking), "null")
	}
	reply.eachDelta(func(text string, times int) {
		repeat(out, times, func(out io.Writer) { delta(out, `"content":`+quote(text), "null") })
	})
	if reply.Hang {
		return
	}
	finish := `"stop"`
	for i, call := range reply.ToolCalls {
		finish = `"tool_calls"`
		delta(out, fmt.Sprintf(`"tool_calls":[{"index":%d,"id":"call_%d_%d","type":"function","function":{"name":%s,"arguments":""}}]`,
			i, number, i+1, quote(call.Name)), "null")
		for _, half := range call.halves() {
			delta(out, fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, i, quote(half)), "null")
		}
	}
	delta(out, "", finish)
	u := reply.Usage
	chunk(out, fmt.Sprintf(`"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d,`+
		`"prompt_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d},"completion_tokens_details":{"reasoning_tokens":%d},`+
		`"server_tool_use":{"web_search_requests":%d}}`,
		u.InputTokens, u.OutputTokens, u.InputTokens+u.OutputTokens, u.CachedTokens, u.CacheWriteTokens, u.ThinkingTokens, u.WebSearchCalls))
	fmt.Fprint(out, "data: [DONE]\n\n")
}
