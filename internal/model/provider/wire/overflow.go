package wire

import (
	"regexp"
	"strconv"
	"strings"

	"fruxon/internal/base/lazy"
	"fruxon/internal/model"
)

// limitPhrase and sentPhrase find the two figures in the words of OpenAI, Anthropic, Gemini, vLLM and llama.cpp.
var (
	limitPhrase = lazy.Regexp(`(?:maximum context length is|tokens > |tokens allowed \(?|"n_ctx": ?|context size \(|limit of) ?(\d+)`)
	sentPhrase  = lazy.Regexp(`(?:resulted in|requested(?: about)?|too long:|token count \(|"n_prompt_tokens": ?|request (?:has|\()) ?(\d+)`)
)

// overflow reads how far a request was too long.
func (f fault) overflow() model.Overflow {
	words := strings.ToLower(f.message) + " " + f.lowered
	figure := func(phrase *regexp.Regexp) int64 {
		found := phrase.FindStringSubmatch(words)
		if found == nil {
			return 0
		}
		count, _ := strconv.ParseInt(found[1], 10, 32) // One too large to read is as good as the largest.
		return count
	}
	return model.Overflow{Limit: figure(limitPhrase()), Sent: figure(sentPhrase())}
}
