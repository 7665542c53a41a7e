package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
	"fruxon/internal/model/provider/wire"
)

type responseFormat struct {
	Type   string       `json:"type"`
	Schema schemaFormat `json:"json_schema,omitzero"`
}

type schemaFormat struct {
	Name   string          `json:"name"`
	Schema json.RawMessage `json:"schema"`
	Strict bool            `json:"strict"`
}

// responseFormat is the most that the server can be asked to enforce in this turn.
func (c *Client) responseFormat(request model.Request, terms concessions) responseFormat {
	output := request.Output
	if output == nil || len(request.Tools) > 0 && !output.Due && !c.formatAllowsCalls() {
		return responseFormat{}
	}
	var root jsontext.Object
	_ = json.Unmarshal(output.Schema, &root) // The schema true is no object, and has no type.
	isObject := jsontext.Text(root.Get("type")) == "object"
	switch {
	case !terms.noSchema && root != nil && (content.IsPlainObject(root) || !wire.AtVendor(c.service.BaseURL)):
		return responseFormat{"json_schema", schemaFormat{cmp.Or(output.Name, "reply"), output.Schema, content.AllowsStrict(output.Schema)}}
	// JSON mode gives only objects, and is refused unless the prompt asks for JSON.
	case !terms.noJSONMode && isObject && strings.Contains(strings.ToLower(request.System), "json"):
		return responseFormat{Type: "json_object"}
	}
	return responseFormat{}
}

// formatAllowsCalls is false where a format becomes a grammar for the whole turn, in which no call can be written.
func (c *Client) formatAllowsCalls() bool { return wire.AtVendor(c.service.BaseURL) }
