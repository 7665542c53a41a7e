package jsontext

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// DecodeStored reads a file that we wrote and someone may have edited. It refuses a key that
// target lacks, which the next write would drop, and says where a fault is. A field that
// could be read is filled even then, so that the caller can tell a newer format by its version.
func DecodeStored(data []byte, target any) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
	err := json.Unmarshal(data, new(json.RawMessage))
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(target)
	}
	if syntax, found := errors.AsType[*json.SyntaxError](err); found {
		return fmt.Errorf("line %d: %w", lineAt(syntax.Offset), err)
	} else if mismatch, found := errors.AsType[*json.UnmarshalTypeError](err); found {
		return fmt.Errorf("line %d: %q cannot be of type %s", lineAt(mismatch.Offset), mismatch.Field, mismatch.Value)
	} else if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}
