package httpapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"mime"
	"net/url"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/template"
	"fruxon/internal/base/jsontext"
)

const (
	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
)

// pieces cuts a template into literal text, at even places, and names, at odd ones. Check refuses a template with NUL.
func pieces(text string) []string {
	return strings.Split(template.Expand(text, func(name string) string { return "\x00" + name + "\x00" }), "\x00")
}

// fillFields encodes a query or form. A list that stands alone repeats its field.
func fillFields(templates url.Values, more map[string]string, values Values) string {
	for key, text := range more {
		templates.Add(key, text)
	}
	fields := url.Values{}
	for key, texts := range templates {
		for _, text := range texts {
			var list []json.RawMessage
			if name, is := alone(text); is && json.Unmarshal(values[name], &list) == nil {
				for _, item := range list {
					fields.Add(key, jsontext.Text(item))
				}
			} else if !values.omits(text) {
				fields.Add(key, template.Expand(text, values.text))
			}
		}
	}
	return strings.ReplaceAll(fields.Encode(), "+", "%20")
}

func hasBody(descriptor *api.APITool) bool {
	return len(descriptor.Body) > 0 && string(descriptor.Body) != "null" && string(descriptor.Body) != `""`
}

func fillBody(descriptor *api.APITool, declared string, values Values) (body []byte, contentType string, err error) {
	var text string
	switch {
	case len(descriptor.FormParameters) > 0:
		if declared != "" && !strings.HasPrefix(declared, formType) {
			return nil, "", errors.New("formParameters are sent only as " + formType)
		}
		return []byte(fillFields(url.Values{}, descriptor.FormParameters, values)), cmp.Or(declared, formType), nil
	case !hasBody(descriptor):
		return nil, "", nil
	case json.Unmarshal(descriptor.Body, &text) != nil:
		if declared != "" && !strings.Contains(strings.ToLower(declared), "json") {
			return nil, "", errors.New("a body that is not JSON must be written as a string")
		}
		body, _ = fillDocument(descriptor.Body, values)
		return body, cmp.Or(declared, jsonType), nil
	}
	contentType = cmp.Or(declared, jsonType)
	media, _, _ := mime.ParseMediaType(contentType) // What is no type takes no placeholders, below.
	var quote func(string) string
	switch {
	case strings.HasSuffix(media, "json"):
		body, err = fillJSONText(text, values)
		return body, contentType, err
	case media == formType:
		quote = escape
	case strings.HasSuffix(media, "xml") || media == "text/html":
		quote = html.EscapeString
	case media == "text/plain" || media == "text/markdown" || len(template.Names(text)) == 0:
		quote = func(value string) string { return value }
	default:
		return nil, "", fmt.Errorf("there is no safe way to put a value into a body of type %s", contentType)
	}
	return []byte(template.Expand(text, func(name string) string { return quote(values.text(name)) })), contentType, nil
}

// fillDocument fills the strings of a JSON value. One that is a placeholder
// alone takes its value's type, and is left out if there is no value.
func fillDocument(document json.RawMessage, values Values) (filled json.RawMessage, kept bool) {
	var text string
	var members jsontext.Object
	var items []json.RawMessage
	switch {
	case document[0] == '"' && json.Unmarshal(document, &text) == nil:
		if name, is := alone(text); is {
			return values[name], values.has(name)
		}
		return jsontext.Of(template.Expand(text, values.text)), true
	case document[0] == '{' && json.Unmarshal(document, &members) == nil:
		object := jsontext.Object{}
		for _, member := range members {
			if value, kept := fillDocument(member.Value, values); kept {
				object = object.With(member.Key, value)
			}
		}
		return jsontext.Of(object), true
	case document[0] == '[' && json.Unmarshal(document, &items) == nil:
		list := []json.RawMessage{}
		for _, item := range items {
			if value, kept := fillDocument(item, values); kept {
				list = append(list, value)
			}
		}
		return jsontext.Of(list), true
	}
	return document, true
}

// fillJSONText fills JSON that is written as text. A placeholder between quotes
// adds to that string, and one outside them is a whole value.
func fillJSONText(text string, values Values) ([]byte, error) {
	var filled []byte
	inString, escaped := false, false
	for at, piece := range pieces(text) {
		switch {
		case at%2 == 0:
			for _, r := range piece {
				inString = inString != (r == '"' && !escaped)
				escaped = r == '\\' && !escaped
			}
			filled = append(filled, piece...)
		case escaped:
			return nil, fmt.Errorf("the body has a backslash before {{%s}}", piece)
		case inString:
			quoted := jsontext.Of(values.text(piece))
			filled = append(filled, quoted[1:len(quoted)-1]...)
		case values.has(piece):
			filled = append(filled, values[piece]...)
		default:
			filled = append(filled, "null"...)
		}
	}
	if !json.Valid(filled) {
		return nil, errors.New("the body is not valid JSON, and no Content-Type header says that it is something else")
	}
	return filled, nil
}
