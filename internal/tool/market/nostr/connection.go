package nostr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/coder/websocket"

	"fruxon/internal/base/jsontext"
)

// What one relay may send in one exchange.
const (
	longestMessage = 1 << 20
	mostBytes      = 32 << 20
	mostMessages   = 20_000
)

var errFlood = errors.New("it sent more than we read from one relay")

// connection is one exchange with one relay.
type connection struct {
	socket          *websocket.Conn
	bytes, messages int64
	oversized       int
	notice          string // The last one, which often says why no answer comes.
}

// message is a relay's JSON array.
type message []json.RawMessage

// text is the string at a position, or "".
func (m message) text(at int) (text string) {
	if at < len(m) {
		_ = json.Unmarshal(m[at], &text) // Anything else counts as no text.
	}
	return text
}

func exchange(ctx context.Context, address string, patience time.Duration, talk func(context.Context, *connection) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// A redirect could lead to a relay that the user did not name.
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	socket, response, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // Dial closes it.
	link := &connection{socket: socket}
	switch {
	case err == nil:
		socket.SetReadLimit(-1) // receive keeps the limits.
		err = talk(ctx, link)
		_ = socket.CloseNow() // A closing handshake would wait for the relay.
	case response != nil:
		return fmt.Errorf("it answered HTTP %d, and opened no WebSocket", response.StatusCode)
	}
	var unreached *url.Error
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		err = fmt.Errorf("it did not finish within %s", patience)
	case errors.As(err, &unreached):
		err = unreached.Err
	case errors.Is(err, io.EOF), errors.As(err, new(*net.OpError)), websocket.CloseStatus(err) >= 0:
		err = errors.New("it closed the connection")
	}
	if link.notice != "" {
		err = fmt.Errorf("%w, after the notice: %s", err, link.notice)
	}
	return err
}

func (c *connection) send(ctx context.Context, parts ...any) error {
	return c.socket.Write(ctx, websocket.MessageText, jsontext.Of(parts))
}

// receive passes over what is too long or is no message, so that one
// stranger's event cannot make a whole relay unreadable.
func (c *connection) receive(ctx context.Context) (message, error) {
	for {
		if c.messages++; c.messages > mostMessages || c.bytes > mostBytes {
			return nil, errFlood
		}
		_, reader, err := c.socket.Reader(ctx)
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(io.LimitReader(reader, longestMessage+1))
		if err != nil {
			return nil, err
		}
		if c.bytes += int64(len(data)); len(data) > longestMessage {
			rest, err := io.Copy(io.Discard, io.LimitReader(reader, mostBytes))
			if err != nil {
				return nil, err
			}
			c.bytes += rest
			c.oversized++
			continue
		}
		var received message
		if json.Unmarshal(data, &received) != nil {
			continue
		}
		if received.text(0) != "NOTICE" {
			return received, nil
		}
		c.notice = received.text(1)
	}
}
