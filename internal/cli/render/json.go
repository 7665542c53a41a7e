package render

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/itchyny/gojq"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// QueryFailed is the reason of an error that --jq met in a document.
const QueryFailed = "jq_failed"

// JSON writes values for programs. It is never coloured.
type JSON struct {
	Out      io.Writer
	Indented bool
	Terminal bool     // Strings that Query prints bare must then be made safe.
	Fields   []string // Keys to keep of an object, or of each object in a list.
	Query    *Query
}

// Write prints one document, after Fields and Query.
func (j JSON) Write(ctx context.Context, document json.RawMessage) error {
	if len(j.Fields) > 0 {
		document = keepFields(document, j.Fields)
	}
	if j.Query == nil {
		return j.line(document)
	}
	input, err := jsontext.Decode(document)
	if err != nil {
		return err
	}
	// The output is gathered first, so that a slow reader takes none of the expression's time.
	output, err := j.Query.bounded(ctx, func(ctx context.Context) ([]byte, error) {
		var gathered bytes.Buffer
		gathering := j
		gathering.Out = &gathered
		err := gathering.results(ctx, input)
		return gathered.Bytes(), err
	})
	if len(output) > 0 {
		if _, err := j.Out.Write(output); err != nil {
			return err
		}
	}
	return err
}

func (j JSON) results(ctx context.Context, input any) error {
	for results := j.Query.code.RunWithContext(ctx, input); ; {
		result, more := results.Next()
		if !more {
			return nil
		}
		if err := j.result(result); err != nil {
			var halt *gojq.HaltError
			if errors.As(err, &halt) && halt.Value() == nil {
				return nil
			}
			return err
		}
	}
}

func (j JSON) result(result any) error {
	switch result := result.(type) {
	case error:
		if errors.Is(result, context.Canceled) {
			return result
		}
		return exitcode.New(exitcode.Validation, QueryFailed, "--jq failed on the output: %w.", result).
			WithHint("The command itself ran, so check what it did before you repeat it.")
	case string:
		if j.Terminal {
			result = Safe(result)
		}
		_, err := fmt.Fprintln(j.Out, result)
		return err
	}
	encoded, err := gojq.Marshal(result)
	if err != nil {
		return err
	}
	return j.line(encoded)
}

func (j JSON) line(document json.RawMessage) error {
	if j.Indented {
		document = jsontext.Indent(document)
	} else {
		document = append(document, '\n')
	}
	_, err := j.Out.Write(defuse(document, false))
	return err
}

func keepFields(document json.RawMessage, fields []string) json.RawMessage {
	var list []json.RawMessage
	if json.Unmarshal(document, &list) == nil {
		for i := range list {
			list[i] = keepFields(list[i], fields)
		}
		return jsontext.Of(list)
	}
	var whole, kept jsontext.Object
	if json.Unmarshal(document, &whole) != nil {
		return document
	}
	for _, field := range fields {
		if value := whole.Get(field); value != nil {
			kept = kept.With(field, value)
		}
	}
	return jsontext.Of(kept)
}
