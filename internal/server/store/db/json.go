package db

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strings"

	"fruxon/internal/base/jsontext"
)

// JSONColumn stores a value as JSON text. Free text goes through it too, as
// PostgreSQL takes neither NUL nor invalid UTF-8 in a text column.
type JSONColumn struct{ target any }

// JSON wraps a value to write, or a pointer to scan into.
func JSON(target any) JSONColumn { return JSONColumn{target} }

func (c JSONColumn) Value() (driver.Value, error) {
	encoded, err := jsontext.Marshal(c.target)
	return Encoded(encoded), err
}

// Encoded is the column value of JSON that we wrote ourselves, and so needs no second pass.
func Encoded(data json.RawMessage) string { return strings.ToValidUTF8(string(data), "\uFFFD") }

func (c JSONColumn) Scan(column any) error {
	switch text := column.(type) {
	case nil:
		return nil
	case string:
		if err := json.Unmarshal([]byte(text), c.target); err != nil {
			return corrupt(err)
		}
		return nil
	}
	return corrupt(fmt.Errorf("a JSON column holds %T", column))
}
