package providertest

import (
	"fmt"
	"io"
)

func writeMessage(out io.Writer, reply Reply, number int) {
	event := func(out io.Writer, name, fields string, values ...any) {
		fmt.Fprintf(out, "event: %s\ndata: {\"type\":%q%s}\n\n", name, name, fmt.Sprintf(fields, values...))
	}
	u := reply.Usage
	event(out, "message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%q,"content":[],"stop_reason":null,`+
		`"usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":0}}`,
		number, Model, u.InputTokens-u.CachedTokens-u.CacheWriteTokens, u.CachedTokens, u.CacheWriteTokens)
	index := 0
	if reply.Text != "" {
		event(out, "content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`)
		reply.eachDelta(func(text string, times int) {
			repeat(out, times, func(out io.Writer) {
				event(out, "content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":%s}`, quote(text))
			})
		})
		event(out, "content_block_stop", `,"index":0`)
		index++
	}
	if reply.Hang {
		return
	}
	stop := "end_turn"
	for i, call := range reply.ToolCalls {
		stop = "tool_use"
		event(out, "content_block_start", `,"index":%d,"content_block":{"type":"tool_use","id":"toolu_%d_%d","name":%s,"input":{}}`,
			index+i, number, i+1, quote(call.Name))
		for _, half := range call.halves() {
			event(out, "content_block_delta", `,"index":%d,"delta":{"type":"input_json_delta","partial_json":%s}`, index+i, quote(half))
		}
		event(out, "content_block_stop", `,"index":%d`, index+i)
	}
	event(out, "message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d,"output_tokens_details":{"thinking_tokens":%d},`+
		`"server_tool_use":{"web_search_requests":%d}}`, stop, u.OutputTokens, u.ThinkingTokens, u.WebSearchCalls)
	event(out, "message_stop", "")
}
