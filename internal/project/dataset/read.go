// Package dataset reads samples from JSONL, or from CSV as spreadsheets save it.
package dataset

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

const expectedName = "expected"

// fault is why a file cannot be read, and where.
type fault struct {
	line          int
	reason, cause string
}

func beyond(excess *jsontext.Excess) *fault {
	return &fault{excess.Line, excess.Reason, "it holds " + excess.Problem}
}

func faultAt(line int, format string, args ...any) *fault {
	return &fault{line, "invalid_dataset", fmt.Sprintf(format, args...)}
}

// Row is one record of a file, by the names of its columns or keys.
type Row struct {
	Line   int
	Fields api.Values
	cells  bool // It is of a table, whose values are all text, and may be empty.
}

// Read returns a file's samples.
func Read(name string, data []byte) ([]api.Sample, error) { return readAs(name, data, Row.sample) }

// ReadRows returns a file's rows. What one holds under parameters stands beside its other fields.
func ReadRows(name string, data []byte) ([]Row, error) { return readAs(name, data, Row.flattened) }

func (r Row) sample() (api.Sample, *fault) {
	if r.cells {
		return sampleOfCells(r.Line, r.Fields)
	}
	return sampleOf(r.Line, r.Fields)
}

func (r Row) flattened() (Row, *fault) {
	var nested api.Values
	if json.Unmarshal(r.Fields["parameters"], &nested) == nil {
		maps.Copy(r.Fields, nested)
	}
	return r, nil
}

// readAs converts each row of a file. The extension tells the format, or else the first character.
func readAs[T any](name string, data []byte, convert func(Row) (T, *fault)) ([]T, error) {
	if format := foreignFormat(name, data); format != "" {
		return nil, exitcode.New(exitcode.Validation, "invalid_dataset", "%s is %s, which is not read.", name, format).
			WithHint("Save it as CSV or JSONL.")
	}
	text, err := document.Text(name, data)
	if err != nil {
		return nil, err
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	read, hint := readTable, "Start with a header row that names the parameters and an expected column, and quote cells that hold the separator."
	extension, start := strings.ToLower(filepath.Ext(name)), strings.TrimSpace(text)
	if extension != ".csv" && extension != ".tsv" && (strings.Contains(extension, "json") || strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")) {
		read, hint = readLines, `Write one object on each line: {"parameters": {"user_query": "Hi"}, "expected": "Hello"}.`
	}
	rows, failed := read(text)
	samples := make([]T, len(rows))
	for i := 0; i < len(rows) && failed == nil; i++ {
		samples[i], failed = convert(rows[i])
	}
	switch {
	case failed != nil:
		return nil, exitcode.New(exitcode.Validation, failed.reason, "%s, line %d: %s.", name, failed.line, failed.cause).WithHint("%s", hint)
	case len(samples) == 0:
		return nil, exitcode.New(exitcode.Validation, "invalid_dataset", "%s holds no samples.", name).WithHint("%s", hint)
	case len(samples) > api.MaxSamples:
		return nil, exitcode.New(exitcode.Validation, "too_many_samples", "%s holds more than %d samples.", name, api.MaxSamples).WithHint("Split it into several datasets.")
	}
	return samples, nil
}

func readLines(text string) (rows []Row, _ *fault) {
	if excess := jsontext.FileExtent.Check([]byte(text)); excess != nil {
		return nil, beyond(excess)
	}
	if strings.HasPrefix(strings.TrimSpace(text), "[") && json.Valid([]byte(text)) {
		return readList(text)
	}
	if key := wrapperOf(text); key != "" {
		return nil, faultAt(1, "this is one object with a list under %q, so save only that list", key)
	}
	i := -1
	for line := range strings.SplitSeq(text, "\n") {
		if i++; len(rows) > api.MaxSamples {
			break
		}
		// Files that were joined keep a byte-order mark each.
		if line = strings.Trim(line, " \t\ufeff"); line == "" {
			continue
		}
		var fields api.Values
		if json.Unmarshal([]byte(line), &fields) != nil || fields == nil {
			return nil, faultAt(i+1, "this is not one whole JSON object")
		}
		rows = append(rows, Row{Line: i + 1, Fields: fields})
	}
	return rows, nil
}

// sampleOf takes a sample as datasets get shows it, or parameters side by side with expected.
func sampleOf(line int, fields api.Values) (sample api.Sample, _ *fault) {
	for key, value := range fields {
		if strings.EqualFold(key, expectedName) {
			if sample.Expected != nil {
				return sample, faultAt(line, "there are two expected values")
			}
			sample.Expected = value
			delete(fields, key)
		}
	}
	var others []string
	for key := range fields {
		if key != "id" && key != "recordId" && key != "parameters" {
			others = append(others, key)
		}
	}
	switch nested := fields["parameters"]; {
	case nested != nil && len(others) > 0:
		return sample, faultAt(line, "%q stands beside parameters, where only expected may", others[0])
	case nested != nil:
		if json.Unmarshal(nested, &sample.Parameters) != nil {
			return sample, faultAt(line, "parameters is not an object")
		}
	case len(others) == 1 && others[0] == "text":
		if json.Unmarshal(fields["text"], &sample.Text) != nil || sample.Text == "" {
			return sample, faultAt(line, "text is not a message")
		}
	case len(fields) == 0:
		return sample, faultAt(line, "the sample has no input")
	default:
		sample.Parameters = fields
	}
	return sample, nil
}
