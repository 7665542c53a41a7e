// The orders server is a small MCP server with one function that reads and one
// that writes. Build it, then add it to the machine's catalog:
//
//	go build -o orders-server ./examples/orders/server
//	fruxon tools add orders --command ./orders-server
package main

import (
	"context"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	// Stdout carries the protocol. The log goes to stderr, whose end fruxon
	// shows if the server fails.
	if err := newServer(newShop()).Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

// The SDK derives each function's JSON Schema from these types.
type lookupInput struct {
	OrderID string `json:"order_id" jsonschema:"The order's id, such as A-1001"`
}

type refundInput struct {
	OrderID string  `json:"order_id" jsonschema:"The order's id, such as A-1001"`
	Amount  float64 `json:"amount" jsonschema:"How much to pay back, in US dollars"`
}

// An error that a function returns becomes a result that the model can read
// and act on, so it should say what to do instead.
func newServer(orders *shop) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "orders", Version: "1.0.0"}, nil)

	mcp.AddTool(server, &mcp.Tool{
		Name:        "lookup_order",
		Title:       "Look up an order",
		Description: "Returns an order's customer, item, status, total and the amount refunded so far.",
		// Without this hint, fruxon assumes that a function may write.
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, func(_ context.Context, _ *mcp.CallToolRequest, input lookupInput) (*mcp.CallToolResult, order, error) {
		found, err := orders.lookup(input.OrderID)
		return nil, found, err
	})

	mcp.AddTool(server, &mcp.Tool{
		Name:        "refund",
		Title:       "Refund an order",
		Description: "Pays back part or all of an order, and returns the order. It cannot be undone.",
	}, func(_ context.Context, _ *mcp.CallToolRequest, input refundInput) (*mcp.CallToolResult, order, error) {
		refunded, err := orders.refund(input.OrderID, input.Amount)
		return nil, refunded, err
	})

	return server
}
