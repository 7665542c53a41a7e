package responses

import (
	"cmp"
	"encoding/json"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
)

type textOptions struct {
	Format format `json:"format"`
}

type format struct {
	Type   string          `json:"type"`
	Name   string          `json:"name"`
	Schema json.RawMessage `json:"schema"`
	Strict bool            `json:"strict"`
}

// textOptions is the output schema in the API's form, or nil where the prompt has to do alone.
func (c *Client) textOptions(asked model.Request, mayBeStrict bool) *textOptions {
	output := asked.Output
	if output == nil {
		return nil
	}
	var root jsontext.Object
	if json.Unmarshal(output.Schema, &root) != nil || len(root) == 0 {
		return nil
	}
	openAI := c.server.Vendor || familyOf(c.model) != unknownFamily
	if openAI && !content.IsPlainObject(root) {
		return nil
	}
	// Other servers turn the schema into a grammar, in which no tool call can be written.
	if !openAI && len(asked.Tools) > 0 && !output.Due {
		return nil
	}
	strict := mayBeStrict && content.AllowsStrict(output.Schema)
	return &textOptions{format{Type: "json_schema", Name: cmp.Or(output.Name, "output"), Schema: output.Schema, Strict: strict}}
}
