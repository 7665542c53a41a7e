package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Function is something that a tool can do. Its JSON names are the cache's format.
type Function struct {
	Tool         string          `json:"tool"`
	Name         string          `json:"name"`
	Title        string          `json:"title,omitempty"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	ReadOnly     bool            `json:"readOnly"` // The server's own claim, unless the definition overrules it.
}

type functionPage struct {
	Tools      []json.RawMessage `json:"tools"`
	NextCursor string            `json:"nextCursor"`
}

type listedFunction struct {
	Name         string          `json:"name"`
	Title        string          `json:"title"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema"`
	Execution    struct {
		TaskSupport string `json:"taskSupport"`
	} `json:"execution"`
	Annotations struct {
		Title        string `json:"title"`
		ReadOnlyHint bool   `json:"readOnlyHint"`
	} `json:"annotations"`
}

func (s *server) listFunctions(ctx context.Context, session *link) ([]Function, error) {
	session.verbatim.listChanged.Store(false)
	var functions []Function
	names, cursors := map[string]bool{}, map[string]bool{}
	for cursor, size := "", 0; ; {
		page, err := session.listPage(ctx, cursor)
		if err != nil {
			return nil, err
		}
		size += len(page.NextCursor)
		for _, entry := range page.Tools {
			size += len(entry)
			function, usable := s.function(entry)
			if session.mirrorsArguments() && !headerSchemaOf(function.InputSchema).valid(map[string]bool{}) {
				usable = false
			}
			if usable && !names[function.Name] {
				names[function.Name] = true
				functions = append(functions, function)
			}
		}
		if len(functions) > mostFunctions || len(cursors) > mostFunctions || size > longestMessage {
			return nil, fmt.Errorf("its list of functions is over the limit of %d, or of %d MiB", mostFunctions, longestMessage>>20)
		}
		if cursor = page.NextCursor; cursor == "" || cursors[cursor] {
			return functions, nil
		}
		cursors[cursor] = true
	}
}

func (l *link) listPage(ctx context.Context, cursor string) (page functionPage, err error) {
	listed, err := l.verbatim.record(ctx, func(ctx context.Context) error {
		_, err := l.session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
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
	readOnly, overruled := s.tool.ReadOnly[listed.Name]
	if !overruled {
		readOnly = listed.Annotations.ReadOnlyHint
	}
	function = Function{
		Tool:        s.tool.Name,
		Name:        listed.Name,
		Title:       s.secrets.Document(cmp.Or(listed.Title, listed.Annotations.Title)),
		Description: s.secrets.Document(listed.Description),
		InputSchema: s.secrets.JSON(listed.InputSchema),
		ReadOnly:    readOnly,
	}
	if bytes.HasPrefix(listed.OutputSchema, []byte("{")) {
		function.OutputSchema = s.secrets.JSON(listed.OutputSchema)
	}
	// One that runs only as an MCP task would refuse every call of ours.
	return function, listed.Name != "" && listed.Execution.TaskSupport != "required"
}
