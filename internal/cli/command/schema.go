package command

import (
	"encoding/json"
	"io/fs"
	"reflect"
	"strings"

	"fruxon/internal/ndjson"
)

// SchemaFile is a schema that the commands need generated: reflecting on types
// at every call would cost start-up time, and lose their comments.
type SchemaFile struct {
	Name   string
	Shapes []any          // A value of each type that the document can have.
	Frames []ndjson.Frame // Or of each frame.
}

// SchemaFiles lists the schema of each command's output, and of each --file.
func (a *App) SchemaFiles() []SchemaFile {
	var files []SchemaFile
	for _, command := range a.tree() {
		d := command.declare()
		if d.group {
			continue
		}
		output := SchemaFile{Name: d.schemaFile("output"), Shapes: d.shapes}
		if d.stream != nil {
			output.Frames = d.stream.Frames
		}
		files = append(files, output)
		if d.body != nil {
			files = append(files, SchemaFile{Name: d.schemaFile("input"), Shapes: []any{d.body}})
		}
	}
	return files
}

func (d *declaration) schemaFile(folder string) string {
	return folder + "/" + strings.ReplaceAll(d.path, " ", ".") + ".json"
}

// Schema returns a generated schema by its file name.
func (c *Call) Schema(name string) (json.RawMessage, error) {
	return fs.ReadFile(c.app.Schemas, name)
}

// bodySchemaCommand stands in for a command that was given --schema.
func (a *App) bodySchemaCommand(d *declaration) *declaration {
	return &declaration{
		path: d.path, input: reflect.TypeFor[struct{}](), shapes: []any{json.RawMessage{}},
		run: func(c *Call, _ any) (any, error) { return c.Schema(d.schemaFile("input")) },
	}
}
