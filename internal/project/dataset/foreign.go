package dataset

import (
	"bytes"
	"encoding/json"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
)

// foreignFormat names a format in which other programs keep datasets.
func foreignFormat(name string, data []byte) string {
	switch {
	case bytes.HasPrefix(data, []byte("PAR1")) && bytes.HasSuffix(data, []byte("PAR1")):
		return "Parquet"
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		return "compressed with gzip"
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return "a Git LFS pointer in place of the data (git lfs pull fetches it)"
	case document.IsYAML(name) && !bytes.HasPrefix(data, []byte("{")):
		return "YAML"
	}
	return ""
}

// readList reads rows from one valid JSON list.
func readList(text string) (rows []Row, _ *fault) {
	decoder := json.NewDecoder(strings.NewReader(text))
	_, _ = decoder.Token() // The opening bracket.
	line, counted := 1, 0
	for decoder.More() && len(rows) <= api.MaxSamples {
		var item json.RawMessage
		_ = decoder.Decode(&item) // The text is valid.
		start := int(decoder.InputOffset()) - len(item)
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		var fields api.Values
		if json.Unmarshal(item, &fields) != nil || fields == nil {
			return nil, faultAt(line, "an item of the list is not an object")
		}
		rows = append(rows, Row{Line: line, Fields: fields})
	}
	return rows, nil
}

// wrapperOf gives the key under which an object of several lines holds a list of objects.
func wrapperOf(text string) string {
	var object jsontext.Object
	if !strings.Contains(strings.TrimSpace(text), "\n") || json.Unmarshal([]byte(text), &object) != nil {
		return ""
	}
	for _, member := range object {
		var items []jsontext.Object
		if json.Unmarshal(member.Value, &items) == nil && len(items) > 0 {
			return member.Key
		}
	}
	return ""
}
