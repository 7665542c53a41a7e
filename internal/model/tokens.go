package model

import "unicode/utf8"

// ImageTokens is about what one image costs once a provider has scaled it.
const ImageTokens = 1600

// Tokens estimates a text's tokens, and errs on the high side. Its length would say
// little: a log, full of digits and punctuation, takes twice the tokens of prose.
func Tokens(text string) int64 {
	var twelfths int64
	for i := range len(text) {
		twelfths += weight(text[i])
	}
	return (twelfths + 11) / 12
}

// Clip returns the longest beginning of a text that has at most that many tokens, cut between characters.
func Clip(text string, tokens int64) string {
	left := tokens * 12
	for i := range len(text) {
		if left -= weight(text[i]); left >= 0 {
			continue
		}
		for i > 0 && !utf8.RuneStart(text[i]) {
			i--
		}
		return text[:i]
	}
	return text
}

// weight is a byte's share of a token, in twelfths.
func weight(b byte) int64 {
	switch {
	case b >= 'a' && b <= 'z', b == ' ':
		return 3
	case b >= 'A' && b <= 'Z', b >= utf8.RuneSelf:
		return 5
	case b >= '0' && b <= '9':
		return 7
	}
	return 9
}

// Tokens estimates what a message adds to a request.
func (m Message) Tokens() int64 {
	const framing = 12 // Of each message, call and result.
	total := int64(framing)
	for _, part := range m.Parts {
		total += Tokens(part.Text) + part.Tokens
	}
	for _, result := range m.Results {
		total += framing + Tokens(result.Text) + ImageTokens*int64(len(result.Images))
	}
	if turn := m.Turn; turn != nil {
		total += Tokens(turn.Text) + Tokens(turn.WrittenCall) + turn.Usage.ThinkingTokens
		for _, call := range turn.ToolCalls {
			total += framing + Tokens(call.Name) + Tokens(string(call.Arguments))
		}
	}
	return total
}

// Tokens estimates what offering a tool adds to a request.
func (t Tool) Tokens() int64 {
	const framing = 16
	return framing + Tokens(t.Name) + Tokens(t.Description) + Tokens(string(t.InputSchema))
}
