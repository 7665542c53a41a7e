package main

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
	"fruxon/internal/tool/toolfile"
)

// generate returns each schema by its path in the schemas folder.
func generate() (map[string][]byte, error) {
	wanted := append(cli.App("", nil).SchemaFiles(),
		command.SchemaFile{Name: "describe.json", Shapes: []any{command.Description{}}},
		command.SchemaFile{Name: "error.json", Shapes: []any{exitcode.Envelope{}}},
		command.SchemaFile{Name: "run-frames.json", Frames: ndjson.RunFrames()},
		command.SchemaFile{Name: "draft-body.json", Shapes: []any{api.Body{}}},
		command.SchemaFile{Name: "tool-file.json", Shapes: []any{toolfile.File{}}},
	)
	// Later releases add keys, and unknown keys of a body are kept, so no object is closed.
	reflector := &jsonschema.Reflector{Anonymous: true, AllowAdditionalProperties: true, Mapper: looseTypes, Namer: typeName}
	if err := reflector.AddGoComments("fruxon", "./internal", jsonschema.WithFullComment()); err != nil {
		return nil, err
	}
	// This package's own comments would be found under go test, but not under go run, where its path is main.
	maps.DeleteFunc(reflector.CommentMap, func(name, _ string) bool { return strings.HasPrefix(name, "fruxon/internal/dev/schemagen.") })
	files := map[string][]byte{}
	for _, file := range wanted {
		encoded, err := json.Marshal(schemaOf(reflector, file))
		if err != nil {
			return nil, err
		}
		files[file.Name] = layOut(encoded)
	}
	encoded, err := describeAPI(reflector)
	if err != nil {
		return nil, err
	}
	// The binary holds this document, half of which would be indentation.
	files[openAPIFile] = indentation.ReplaceAll(layOut(encoded), nil)
	return files, nil
}

var indentation = regexp.MustCompile(`(?m)^[ \t]+`)

// layOut indents a document, and joins the lines of the comments in it.
func layOut(encoded []byte) []byte {
	indented := jsontext.Indent(jsontext.MapStrings(encoded, func(text string) string { return strings.ReplaceAll(text, "\n", " ") }))
	// Tabs take less room in the binary.
	return indentation.ReplaceAllFunc(indented, func(spaces []byte) []byte { return bytes.Repeat([]byte("\t"), len(spaces)/2) })
}

func existing() ([]string, error) {
	top, _ := fs.Glob(os.DirFS("schemas"), "*.json") // The patterns are well formed.
	below, err := fs.Glob(os.DirFS("schemas"), "*/*.json")
	return append(top, below...), err
}

func looseTypes(kind reflect.Type) *jsonschema.Schema {
	switch kind {
	case reflect.TypeFor[json.RawMessage]():
		return &jsonschema.Schema{}
	case reflect.TypeFor[json.Number]():
		return &jsonschema.Schema{Type: "number"}
	}
	return nil
}

// typeName keeps apart the types that share a name across packages.
func typeName(kind reflect.Type) string {
	switch kind {
	case reflect.TypeFor[exitcode.Error]():
		return "Failure"
	case reflect.TypeFor[api.Body]():
		return "AgentDraftPayload"
	}
	if generic, argument, found := strings.Cut(kind.Name(), "["); found {
		return generic + "Of" + strings.TrimSuffix(argument[strings.LastIndex(argument, ".")+1:], "]")
	}
	return kind.Name()
}

func schemaOf(reflector *jsonschema.Reflector, file command.SchemaFile) *jsonschema.Schema {
	definitions := jsonschema.Definitions{}
	var choices []*jsonschema.Schema
	add := func(shape any) *jsonschema.Schema {
		schema := reflector.Reflect(shape)
		found := schema.Definitions
		adjust(reflect.TypeOf(shape), found, map[reflect.Type]bool{}, strings.HasPrefix(file.Name, "input/"))
		// The top type is written in place, where a reader looks first.
		if name, referred := strings.CutPrefix(schema.Ref, "#/$defs/"); referred {
			schema = found[name]
			if !strings.Contains(string(jsontext.Of(found)), `"#/$defs/`+name+`"`) {
				delete(found, name)
			}
		}
		for name, definition := range found {
			definitions[name] = definition
		}
		top := *schema
		top.Version, top.Definitions = "", nil
		choices = append(choices, &top)
		return &top
	}
	for _, shape := range file.Shapes {
		add(shape)
	}
	for _, frame := range file.Frames {
		schema := add(frame)
		schema.Properties.Set("type", &jsonschema.Schema{Const: frame.FrameType()})
		_ = schema.Properties.MoveToFront("type") // It was just set.
		schema.Required = append([]string{"type"}, schema.Required...)
	}
	root := &jsonschema.Schema{AnyOf: choices}
	if len(choices) == 1 {
		root = choices[0]
	}
	root.Version = jsonschema.Version
	if len(definitions) > 0 {
		root.Definitions = definitions
	}
	return root
}

// adjust corrects the reflector where encoding/json differs from its guess.
func adjust(kind reflect.Type, definitions jsonschema.Definitions, seen map[reflect.Type]bool, isInput bool) {
	for kind.Kind() == reflect.Pointer || kind.Kind() == reflect.Slice || kind.Kind() == reflect.Map {
		kind = kind.Elem()
	}
	if kind.Kind() != reflect.Struct || seen[kind] {
		return
	}
	seen[kind] = true
	if aliased, ok := reflect.Zero(kind).Interface().(interface{ JSONSchemaAlias() any }); ok {
		adjust(reflect.TypeOf(aliased.JSONSchemaAlias()), definitions, seen, isInput)
	}
	schema := definitions[typeName(kind)]
	if kind == reflect.TypeFor[api.Prompt]() && isInput && schema != nil {
		schema.Required = nil
		schema.Properties.Set("file", &jsonschema.Schema{Type: "string", Description: "In place of template: a text file in the project, by its path from this file's folder."})
	}
	for _, field := range reflect.VisibleFields(kind) {
		adjust(field.Type, definitions, seen, isInput)
		name, flags, _ := strings.Cut(field.Tag.Get("json"), ",")
		if schema == nil || schema.Properties == nil {
			continue
		}
		property, listed := schema.Properties.Get(name)
		if !listed {
			continue
		}
		if flags != "" || kind.Field(field.Index[0]).Type.Kind() == reflect.Pointer && len(field.Index) > 1 {
			schema.Required = slices.DeleteFunc(schema.Required, func(required string) bool { return required == name })
		} else if field.Type.Kind() == reflect.Pointer {
			present := *property
			present.Description = ""
			schema.Properties.Set(name, &jsonschema.Schema{AnyOf: []*jsonschema.Schema{&present, {Type: "null"}}, Description: property.Description})
		}
	}
}
