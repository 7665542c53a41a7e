package otlp

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"

	"fruxon/internal/base/jsontext"
)

// protoJSON is protobuf's JSON mapping as OTLP amends it: ids are hex, and enums are numbers.
type protoJSON struct{}

type jsonSpan struct {
	Trace      string          `json:"traceId"`
	ID         string          `json:"spanId"`
	State      string          `json:"traceState,omitempty"`
	Parent     string          `json:"parentSpanId,omitempty"`
	Name       string          `json:"name"`
	Kind       Kind            `json:"kind"`
	Start      uint64          `json:"startTimeUnixNano,string"`
	End        uint64          `json:"endTimeUnixNano,string"`
	Attributes []jsonAttribute `json:"attributes"`
	Status     jsonStatus      `json:"status"`
}

type jsonStatus struct {
	Message string `json:"message,omitempty"`
	Code    int    `json:"code,omitempty"`
}

type jsonAttribute struct {
	Key   string    `json:"key"`
	Value jsonValue `json:"value"`
}

type jsonValue struct {
	Text   *string    `json:"stringValue,omitempty"`
	Bool   *bool      `json:"boolValue,omitempty"`
	Int    string     `json:"intValue,omitempty"`
	Double *float64   `json:"doubleValue,omitempty"`
	Array  *jsonArray `json:"arrayValue,omitempty"`
}

type jsonArray struct {
	Values []jsonValue `json:"values"`
}

func (protoJSON) contentType() string { return "application/json" }

func (protoJSON) span(s Span) []byte {
	span := jsonSpan{
		Trace: hex.EncodeToString(s.Trace[:]), ID: hex.EncodeToString(s.ID[:]), State: s.State, Name: s.Name, Kind: s.Kind,
		Start: nanoseconds(s.Start), End: nanoseconds(s.End), Attributes: jsonAttributes(s.Attributes),
	}
	if s.Parent != [8]byte{} {
		span.Parent = hex.EncodeToString(s.Parent[:])
	}
	if s.Failed {
		span.Status = jsonStatus{s.Message, statusError}
	}
	return jsontext.Of(span)
}

func (protoJSON) request(resource []Attribute, scope Scope, spans [][]byte) []byte {
	const frame = `{"resourceSpans":[{"resource":{"attributes":%s},` +
		`"scopeSpans":[{"scope":{"name":%s,"version":%s},"schemaUrl":%s,"spans":[%s]}]}]}`
	return fmt.Appendf(nil, frame, jsontext.Of(jsonAttributes(resource)),
		jsontext.Of(scope.Name), jsontext.Of(scope.Version), jsontext.Of(scope.SchemaURL), bytes.Join(spans, []byte(",")))
}

func (protoJSON) rejected(answer []byte) int {
	var parsed struct {
		PartialSuccess struct{ RejectedSpans json.Number }
	}
	_ = json.Unmarshal(answer, &parsed) // The status has said that the request was taken.
	count, _ := strconv.Atoi(parsed.PartialSuccess.RejectedSpans.String())
	return count
}

func jsonAttributes(attributes []Attribute) []jsonAttribute {
	all := make([]jsonAttribute, len(attributes))
	for i, attribute := range attributes {
		all[i] = jsonAttribute{attribute.Key, jsonValueOf(attribute.Value)}
	}
	return all
}

func jsonValueOf(value any) (encoded jsonValue) {
	switch value := value.(type) {
	case string:
		encoded.Text = &value
	case bool:
		encoded.Bool = &value
	case int64:
		encoded.Int = strconv.FormatInt(value, 10)
	case float64:
		encoded.Double = &value
	case []string:
		encoded.Array = &jsonArray{}
		for _, item := range value {
			encoded.Array.Values = append(encoded.Array.Values, jsonValueOf(item))
		}
	}
	return encoded
}
