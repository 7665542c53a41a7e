package mcp

import (
	"strings"
)

// Instructions is what a tool said, at the start, of how to use its functions.
func (s *Set) Instructions(tool string) string {
	if running := s.server(tool); running != nil {
		return running.instructions
	}
	return ""
}

// instructionsOf masks before it cuts, so that no part of a secret is left.
func (s *server) instructionsOf(opened *link) string {
	hello := opened.session.InitializeResult()
	if hello == nil {
		return ""
	}
	text := strings.TrimSpace(s.secrets.Document(hello.Instructions))
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if len(text) > longestInstructions {
		return strings.ToValidUTF8(text[:longestInstructions], "") + "\n[the rest is left out]"
	}
	return text
}
