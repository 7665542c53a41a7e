package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/base/jsontext"
)

// verbatimConnection hands results to us as the server wrote them. The SDK
// would round their numbers through float64, and reject a whole result for one
// kind of content that it does not know.
type verbatimConnection struct {
	sdk.Connection
	mutex   sync.Mutex
	waiting map[jsonrpc.ID]*exchange
	// listChanged is set when the server announces other functions.
	listChanged atomic.Bool
}

// exchange is what became of one request.
type exchange struct {
	id          jsonrpc.ID
	sent        bool // The server may have received it.
	answer      *jsonrpc.Response
	undelivered *deliveryError // Over HTTP only.
}

type exchangeKey struct{}

func newVerbatimConnection(inner sdk.Connection) *verbatimConnection {
	return &verbatimConnection{Connection: inner, waiting: map[jsonrpc.ID]*exchange{}}
}

// Connect makes the connection its own mcp.Transport.
func (c *verbatimConnection) Connect(context.Context) (sdk.Connection, error) {
	return c, nil
}

// record runs request, which makes one call on the session with the context it
// is given. The error is nil exactly when the exchange holds a result.
func (c *verbatimConnection) record(ctx context.Context, request func(context.Context) error) (exchange, error) {
	var recorded exchange
	err := request(context.WithValue(ctx, exchangeKey{}, &recorded))
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.waiting, recorded.id)
	switch {
	case recorded.answer != nil: // It counts even if it came just as time ran out.
		err = recorded.answer.Error
	case err == nil:
		err = unreadableAnswer("its answer was lost")
	}
	return recorded, err
}

func (c *verbatimConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	recorded, isRecorded := ctx.Value(exchangeKey{}).(*exchange)
	request, isRequest := message.(*jsonrpc.Request)
	if !isRecorded || !isRequest || !request.IsCall() {
		return c.Connection.Write(ctx, message)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	c.mutex.Lock()
	recorded.id = request.ID
	c.waiting[request.ID] = recorded
	c.mutex.Unlock()
	err := c.Connection.Write(ctx, message)
	recorded.sent = err == nil || ctx.Err() != nil // An abandoned write may still complete.
	if errors.As(err, &recorded.undelivered) {
		recorded.sent = recorded.undelivered.mayHaveRun()
	}
	return err
}

func (c *verbatimConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if notice, isRequest := message.(*jsonrpc.Request); isRequest && notice.Method == "notifications/tools/list_changed" {
		c.listChanged.Store(true)
	}
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse {
		return message, err
	}
	if excess := jsontext.FileExtent.Check(response.Result); excess != nil {
		response = &jsonrpc.Response{ID: response.ID, Error: unreadableAnswer("its answer holds " + excess.Problem)}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	recorded := c.waiting[response.ID]
	if recorded == nil {
		return response, nil
	}
	delete(c.waiting, response.ID)
	recorded.answer = response
	return &jsonrpc.Response{ID: response.ID, Result: json.RawMessage("{}")}, nil
}
