package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestRefundsStopAtTheOrdersTotal(t *testing.T) {
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := newServer(newShop()).Connect(t.Context(), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), clientEnd, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })

	for _, step := range []struct {
		function, arguments, want string
		fails                     bool
	}{
		{"lookup_order", `{"order_id":"A-1001"}`, `"status":"shipped"`, false},
		{"lookup_order", `{"order_id":"B-1"}`, "no order", true},
		{"refund", `{"order_id":"A-1001","amount":-1}`, "above 0", true},
		{"refund", `{"order_id":"A-1001","amount":40}`, `"refunded":40`, false},
		{"refund", `{"order_id":"A-1001","amount":10}`, "9.90 left", true},
		{"refund", `{"order_id":"A-1001","amount":9.9}`, `"refunded":49.9`, false},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: step.function, Arguments: json.RawMessage(step.arguments)})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*mcp.TextContent).Text; result.IsError != step.fails || !strings.Contains(text, step.want) {
			t.Errorf("%s %s = %q (error: %v), want %q", step.function, step.arguments, text, result.IsError, step.want)
		}
	}
}
