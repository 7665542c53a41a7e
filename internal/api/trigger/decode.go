package trigger

import (
	"bytes"
	"encoding/json"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/exitcode"
)

// Decode refuses an unknown key at any depth, as a filter with a mistyped one would let everything through.
func Decode(file *document.Document, target any) error {
	if err := file.Decode(target); err != nil {
		return err
	}
	strict := json.NewDecoder(bytes.NewReader(file.JSON))
	strict.DisallowUnknownFields()
	if err := strict.Decode(target); err != nil {
		return exitcode.New(exitcode.Validation, api.ReasonUnknownKey, "%s: %s.", file.Name, strings.TrimPrefix(err.Error(), "json: ")).
			WithHint("fruxon triggers create --schema lists the keys.")
	}
	return nil
}
