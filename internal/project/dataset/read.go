// Package dataset reads samples from JSONL, or from CSV as spreadsheets save it.
package dataset

import (
	"encoding/json"
	"fmt"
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

// Read returns a file's samples. The extension tells the format, or else the first character.
func Read(name string, data []byte) ([]api.Sample, error) {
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
	samples, failed := read(text)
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

func readLines(text string) (samples []api.Sample, _ *fault) {
	if excess := jsontext.FileExtent.Check([]byte(text)); excess != nil {
		return nil, beyond(excess)
	}
	i := -1
	for line := range strings.SplitSeq(text, "\n") {
		if i++; len(samples) > api.MaxSamples {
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
		sample, failed := sampleOf(i+1, fields)
		if failed != nil {
			return nil, failed
		}
		samples = append(samples, sample)
	}
	return samples, nil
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
