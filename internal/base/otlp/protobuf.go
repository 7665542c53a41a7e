package otlp

import (
	"encoding/binary"
	"math"
	"strings"
)

// protobuf writes the messages of opentelemetry/proto/{collector/trace,trace,resource,common}/v1. The numbers are their fields'.
type protobuf struct{}

func (protobuf) contentType() string { return "application/x-protobuf" }

func (protobuf) span(s Span) []byte {
	span := message{}.bytes(1, s.Trace[:]).bytes(2, s.ID[:]).text(3, s.State)
	if s.Parent != [8]byte{} {
		span = span.bytes(4, s.Parent[:])
	}
	span = span.text(5, s.Name).varint(6, uint64(s.Kind)).fixed64(7, nanoseconds(s.Start)).fixed64(8, nanoseconds(s.End))
	span = span.attributes(9, s.Attributes)
	if s.Failed {
		span = span.bytes(15, message{}.text(2, s.Message).varint(3, statusError))
	}
	return span
}

func (protobuf) request(resource []Attribute, scope Scope, spans [][]byte) []byte {
	scopeSpans := message{}.bytes(1, message{}.text(1, scope.Name).text(2, scope.Version))
	for _, span := range spans {
		scopeSpans = scopeSpans.bytes(2, span)
	}
	resourceSpans := message{}.bytes(1, message{}.attributes(1, resource)).bytes(2, scopeSpans.text(3, scope.SchemaURL))
	return message{}.bytes(1, resourceSpans)
}

// rejected reads partial_success.rejected_spans. Each is its message's first field.
func (protobuf) rejected(answer []byte) int {
	if len(answer) == 0 || answer[0] != 1<<3|delimitedType {
		return 0
	}
	_, width := binary.Uvarint(answer[1:])
	partial := answer[1+max(width, 0):]
	if len(partial) == 0 || partial[0] != 1<<3|varintType {
		return 0
	}
	count, _ := binary.Uvarint(partial[1:])
	return int(min(count, math.MaxInt32))
}

type message []byte

const varintType, fixed64Type, delimitedType = 0, 1, 2

func (m message) tag(field, wireType uint64) []byte {
	return binary.AppendUvarint(m, field<<3|wireType)
}

func (m message) varint(field, value uint64) message {
	return binary.AppendUvarint(m.tag(field, varintType), value)
}

func (m message) fixed64(field, value uint64) message {
	return binary.LittleEndian.AppendUint64(m.tag(field, fixed64Type), value)
}

func (m message) bytes(field uint64, value []byte) message {
	return append(binary.AppendUvarint(m.tag(field, delimitedType), uint64(len(value))), value...)
}

// text mends what is not UTF-8, for which a collector would refuse the whole request.
func (m message) text(field uint64, value string) message {
	return m.bytes(field, []byte(strings.ToValidUTF8(value, "\uFFFD")))
}

func (m message) attributes(field uint64, attributes []Attribute) message {
	for _, attribute := range attributes {
		m = m.bytes(field, message{}.text(1, attribute.Key).bytes(2, anyValue(attribute.Value)))
	}
	return m
}

func anyValue(value any) (m message) {
	switch value := value.(type) {
	case string:
		return m.text(1, value)
	case bool:
		if value {
			return m.varint(2, 1)
		}
		return m.varint(2, 0)
	case int64:
		return m.varint(3, uint64(value))
	case float64:
		return m.fixed64(4, math.Float64bits(value))
	case []string:
		var array message
		for _, item := range value {
			array = array.bytes(1, anyValue(item))
		}
		return m.bytes(5, array)
	}
	return m
}
