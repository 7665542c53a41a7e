package providertest

import (
	"cmp"
	"fmt"
	"io"
)

// messageStream writes one answer of the Messages API.
type messageStream struct {
	out    io.Writer
	index  int // Of the block being written.
	model  string
	thinks bool // It sends a thinking block, even for a reply that has no thinking.
	hides  bool // Its thinking has a signature and no text.

	signature string
}

func (m *messageStream) write(out io.Writer, reply Reply, number int) {
	m.out = out
	u := reply.Usage
	m.event("message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],`+
		`"stop_reason":null,"stop_sequence":null,`+
		`"usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":0}}`,
		number, quote(cmp.Or(m.model, Model)), u.InputTokens-u.CachedTokens-u.CacheWriteTokens, u.CachedTokens, u.CacheWriteTokens)
	if m.thinks || reply.Thinking != "" {
		m.begin(`{"type":"thinking","thinking":"","signature":""}`)
		if !m.hides {
			m.delta("thinking_delta", "thinking", cmp.Or(reply.Thinking, "Let me think."), 1)
		}
		m.delta("signature_delta", "signature", cmp.Or(m.signature, "c2lnbmVk"), 1)
		m.end()
	}
	if reply.Text != "" {
		m.begin(`{"type":"text","text":""}`)
		reply.eachDelta(func(text string, times int) { m.delta("text_delta", "text", text, times) })
		m.end()
	}
	if reply.Hang {
		return
	}
	stop := "end_turn"
	for i, call := range reply.ToolCalls {
		stop = "tool_use"
		m.begin(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d_%d","name":%s,"input":{}}`, number, i+1, quote(call.Name)))
		for _, half := range call.halves() {
			m.delta("input_json_delta", "partial_json", half, 1)
		}
		m.end()
	}
	m.event("message_delta", `,"delta":{"stop_reason":%q,"stop_sequence":null},`+
		`"usage":{"output_tokens":%d,"output_tokens_details":{"thinking_tokens":%d},`+
		`"server_tool_use":{"web_search_requests":%d,"web_fetch_requests":0}}`, stop, u.OutputTokens, u.ThinkingTokens, u.WebSearchCalls)
	m.event("message_stop", "")
}

func (m *messageStream) begin(block string) {
	m.event("content_block_start", `,"index":%d,"content_block":%s`, m.index, block)
}

func (m *messageStream) delta(kind, field, text string, times int) {
	repeat(m.out, times, func(out io.Writer) {
		writeMessageEvent(out, "content_block_delta",
			fmt.Sprintf(`,"index":%d,"delta":{"type":%q,%q:%s}`, m.index, kind, field, quote(text)))
	})
}

func (m *messageStream) end() {
	m.event("content_block_stop", `,"index":%d`, m.index)
	m.index++
}

func (m *messageStream) event(name, fields string, values ...any) {
	writeMessageEvent(m.out, name, fmt.Sprintf(fields, values...))
}

func writeMessageEvent(out io.Writer, name, fields string) {
	fmt.Fprintf(out, "event: %s\ndata: {\"type\":%q%s}\n\n", name, name, fields)
}
