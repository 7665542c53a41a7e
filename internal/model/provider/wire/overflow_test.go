package wire

import (
	"testing"

	"fruxon/internal/model"
)

func TestAnOverflowGivesItsFigures(t *testing.T) {
	both := model.Overflow{Limit: 8192, Sent: 9001}
	for words, want := range map[string]model.Overflow{
		`"prompt is too long: 9001 tokens > 8192 maximum"`:                                                      both,
		`"This model's maximum context length is 8192 tokens. However, your messages resulted in 9001 tokens."`: both,
		`"This model's maximum context length is 8192 tokens. However, you requested 9001 tokens."`:             both,
		`"The input token count (9001) exceeds the maximum number of tokens allowed (8192)."`:                   both,
		`"the request exceeds the available context size","n_prompt_tokens":9001,"n_ctx":8192`:                  both,
		`"Your input exceeds the context window of this model."`:                                                {},
	} {
		said := readFault([]byte(`{"error":{"message":` + words + `}}`))
		if got := said.overflow(); got != want || !said.tooLong() {
			t.Errorf("%s: got %+v", words, got)
		}
	}
}
