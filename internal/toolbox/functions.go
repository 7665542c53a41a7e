package toolbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Function is something that a running tool can do.
type Function struct {
	Tool        string
	Name        string
	Title       string
	Description string
	InputSchema json.RawMessage
	ReadOnly    bool // The server's own claim; without it, a function may write.
}

type functionPage struct {
	Tools      []json.RawMessage `json:"tools"`
	NextCursor string            `json:"nextCursor"`
}

type listedFunction struct {
	Name        string          `json:"name"`
	Title       string          `json:"title"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
	Annotations struct {
		Title        string `json:"title"`
		ReadOnlyHint bool   `json:"readOnlyHint"`
	} `json:"annotations"`
}

func (s *server) listFunctions(ctx context.Context) ([]Function, error) {
	var functions []Function
	names, cursors := map[string]bool{}, map[string]bool{}
	for cursor := ""; ; {
		page, err := s.listPage(ctx, cursor)
		if err != nil {
			return nil, err
		}
		for _, entry := range page.Tools {
			if function, usable := s.function(entry); usable && !names[function.Name] {
				names[function.Name] = true
				functions = append(functions, function)
			}
		}
		if cursor = page.NextCursor; cursor == "" || cursors[cursor] {
			return functions, nil
		}
		cursors[cursor] = true
	}
}

func (s *server) listPage(ctx context.Context, cursor string) (page functionPage, err error) {
	listed, err := s.verbatim.record(ctx, func(ctx context.Context) error {
		_, err := s.session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		return err
	})
	var refusal *jsonrpc.Error
	if errors.As(err, &refusal) && refusal.Code == jsonrpc.CodeMethodNotFound {
		return page, errors.New("it offers no functions (MCP tools)")
	}
	if err == nil {
		err = json.Unmarshal(listed.answer.Result, &page)
	}
	if err != nil {
		return page, fmt.Errorf("listing its functions: %w", err)
	}
	return page, nil
}

// function reads what it can of an entry, so that one field of the wrong type
// costs neither this function nor the others.
func (s *server) function(entry json.RawMessage) (function Function, usable bool) {
	var listed listedFunction
	_ = json.Unmarshal(entry, &listed)
	if !bytes.HasPrefix(listed.InputSchema, []byte("{")) {
		listed.InputSchema = json.RawMessage(`{"type":"object"}`)
	}
	return Function{
		Tool:        s.tool.Name,
		Name:        listed.Name,
		Title:       s.secrets.text(cmp.Or(listed.Title, listed.Annotations.Title)),
		Description: s.secrets.text(listed.Description),
		InputSchema: s.secrets.json(listed.InputSchema),
		ReadOnly:    listed.Annotations.ReadOnlyHint,
	}, listed.Name != ""
}
