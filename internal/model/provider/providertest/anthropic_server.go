package providertest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
)

// answerMessage refuses what Anthropic would. A refused request is recorded, and uses up no reply.
func (s *Server) answerMessage(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // Half a body is not JSON, which answer reports.
	write, fault := s.claude.admitMessage(body, r.Header)
	var refusal *Reply
	if fault != "" {
		said := fmt.Sprintf(`{"type":"error","error":{"type":"invalid_request_error","message":%s}}`, quote(fault))
		refusal = &Reply{Status: http.StatusBadRequest, Body: said, fault: fault}
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.answer(w, r, write, func(Request) *Reply { return refusal })
}
