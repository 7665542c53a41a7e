package jsontext

import (
	"bytes"
	"fmt"
)

// Extent bounds the shape of a document. Its length alone does not: a value of
// two bytes takes a hundred once it is decoded, and most decoders recurse.
type Extent struct{ Depth, Values int }

var (
	// FileExtent is for what people write.
	FileExtent = Extent{Depth: 200, Values: 1_000_000}
	// MessageExtent is for requests and responses, which may wrap a file or two.
	MessageExtent = Extent{Depth: 500, Values: 2_500_000}
	// ModelExtent is for what a model writes, where each value costs tokens.
	ModelExtent = Extent{Depth: 200, Values: 200_000}
)

// Excess is how a document goes beyond an Extent.
type Excess struct {
	Reason  string // too_deep or too_many_values.
	Problem string // To follow "holds" or "has".
	Line    int
}

// TooDeep is the Excess of nesting at that line.
func (e Extent) TooDeep(line int) *Excess {
	return &Excess{"too_deep", fmt.Sprintf("values that nest more than %d deep", e.Depth), line}
}

// TooMany is the Excess of values at that line.
func (e Extent) TooMany(line int) *Excess {
	return &Excess{"too_many_values", fmt.Sprintf("more than %d values", e.Values), line}
}

// Check returns nil if data is within the extent. It allocates nothing, skips
// comments, and leaves faults of syntax to the parser that comes next.
func (e Extent) Check(data []byte) *Excess {
	if len(data) <= min(e.Depth, e.Values) {
		return nil
	}
	lineOf := func(at int) int { return bytes.Count(data[:at], []byte("\n")) + 1 }
	endOf := func(from int, end string) int {
		if length := bytes.Index(data[from:], []byte(end)); length >= 0 {
			return from + length + len(end) - 1
		}
		return len(data)
	}
	depth, values := 0, 0
	for at := 0; at < len(data); at++ {
		switch data[at] {
		case '"':
			at = closingQuote(data, at)
		case '/':
			if bytes.HasPrefix(data[at:], []byte("//")) {
				at = endOf(at, "\n")
			} else if bytes.HasPrefix(data[at:], []byte("/*")) {
				at = endOf(at+2, "*/")
			}
		case '}', ']':
			depth = max(0, depth-1)
		case '{', '[':
			if depth++; depth > e.Depth {
				return e.TooDeep(lineOf(at))
			}
			fallthrough
		case ',':
			if values++; values > e.Values {
				return e.TooMany(lineOf(at))
			}
		}
	}
	return nil
}
