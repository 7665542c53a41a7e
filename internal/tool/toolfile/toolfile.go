// Package toolfile finds and reads a project's NAME.tool.yaml files. A file is only a request: the catalog says whether it was approved.
package toolfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"fruxon/internal/api/lint"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/schemacheck"
	"fruxon/internal/base/userfile"
	"fruxon/internal/exitcode"
)

// ReasonInvalid is the reason of every fault in a file.
const ReasonInvalid = "invalid_tool_file"

const (
	largestFile     = 1 << 20
	longestFunction = 64
	seeSchema       = "fruxon tools schema shows the keys and their types."
)

// File is a tool that a project carries. It has either functions or a command.
type File struct {
	ID          string     `json:"id,omitempty"`          // What agents call it in mcpServers. It is the NAME in the file's name.
	Description string     `json:"description,omitempty"` // What the tool is for.
	Functions   []Function `json:"functions,omitempty"`   // Each is a program that is started once for a call.
	Command     []string   `json:"command,omitempty"`     // In place of functions: an MCP server on stdio, and its arguments.
	Env         []string   `json:"env,omitempty"`         // The names of the variables that it gets, never their values.
	Reuse       bool       `json:"reuse,omitempty"`       // Runs share one started server, and whatever it remembers. Only with command.
	Allow       Allow      `json:"allow,omitzero"`
}

// Function is a program that reads its arguments as JSON on stdin, and writes its result on stdout.
type Function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"` // What the model is told of it.
	Parameters  json.RawMessage `json:"parameters,omitempty"`  // The JSON Schema of its arguments, which is of type object.
	ReadOnly    bool            `json:"readOnly,omitempty"`    // It changes nothing, so a call may be repeated.
	Run         []string        `json:"run"`                   // The program and its arguments, run in the file's folder. No shell reads them.
}

// Allow is what the tool may reach besides reading its own folder. Paths start at the file's folder.
type Allow struct {
	Read    []string `json:"read,omitempty"`
	Write   []string `json:"write,omitempty"`
	Network bool     `json:"network,omitempty"`
}

// Tool is a file as it stands on this machine: each path in Allow is absolute, with its links resolved.
// Its JSON names are a storage format.
type Tool struct {
	Path string `json:"path"`
	File
}

// Folder is where the tool's programs run.
func (t Tool) Folder() string { return filepath.Dir(t.Path) }

// Equal reports whether an approval of one is an approval of the other.
func (t Tool) Equal(other Tool) bool { return jsontext.Equal(jsontext.Of(t), jsontext.Of(other)) }

// InputSchema is what the function's arguments are held to.
func (f Function) InputSchema() json.RawMessage {
	if f.Parameters == nil {
		return json.RawMessage(`{"type":"object"}`)
	}
	return jsontext.Of(f.Parameters)
}

// NameOf is the NAME of a tool file's path, or "" for any other.
func NameOf(path string) string {
	base := filepath.Base(path)
	for _, suffix := range []string{".tool.yaml", ".tool.yml", ".tool.json"} {
		if at := len(base) - len(suffix); at > 0 && strings.EqualFold(base[at:], suffix) {
			return base[:at]
		}
	}
	return ""
}

// Load reads a file, and reports all its faults at once.
func Load(path string) (Tool, error) {
	folder, err := userfile.Real(filepath.Dir(path))
	if err != nil {
		return Tool{}, unreadable(path, err)
	}
	tool := Tool{Path: filepath.Join(folder, filepath.Base(path))}
	source, err := parse(tool.Path)
	if err != nil {
		return Tool{}, err
	}
	members, err := source.Object()
	if err != nil {
		return Tool{}, asInvalid(err)
	}
	content := jsontext.Of(members.Without("$schema")) // Editors read it.
	report := &lint.Report{}
	report.CheckClosed(content, reflect.TypeFor[File]())
	for i, finding := range report.Errors {
		if finding.Pointer == "/command" || strings.HasSuffix(finding.Pointer, "/run") {
			report.Errors[i].Fix = "Write a list, as in [python3, price.py]. No shell reads it."
		}
	}
	if err := json.Unmarshal(content, &tool.File); err != nil && len(report.Errors) == 0 {
		report.Fail("wrong_type", "", "A value does not fit its key: "+err.Error()+".", seeSchema)
	}
	if len(report.Errors) == 0 {
		tool.check(report)
		tool.Allow.Read = tool.resolve(report, "/allow/read", tool.Allow.Read)
		tool.Allow.Write = tool.resolve(report, "/allow/write", tool.Allow.Write)
	}
	report.Locate(tool.Path, source.Line)
	return tool, asInvalid(lint.Error(report.Errors))
}

// parse goes past userfile, as the project's files are read for a run, and not because a command line names them.
func parse(path string) (*document.Document, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, unreadable(path, err)
	case !info.Mode().IsRegular():
		return nil, unreadable(path, errors.New("it is not a plain file"))
	case info.Size() > largestFile:
		return nil, unreadable(path, fmt.Errorf("it is over %d MiB", largestFile>>20))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	source, err := document.Parse(path, data)
	return source, asInvalid(err)
}

func unreadable(path string, cause error) error {
	return exitcode.New(exitcode.Validation, ReasonInvalid, "Cannot read the tool file %s: %w.", path, cause).WithHint("Restore the file, or correct its path.")
}

func asInvalid(err error) error {
	if err == nil {
		return nil
	}
	failure := exitcode.From(err)
	failure.Reason = ReasonInvalid
	return failure
}

func (t *Tool) check(report *lint.Report) {
	name := NameOf(t.Path)
	switch {
	case name == "":
		report.Fail("wrong_name", "", "The file's name is not that of a tool file.", "Name it NAME.tool.yaml, .yml or .json.")
	case t.ID == "":
		t.ID = name
	case !strings.EqualFold(t.ID, name):
		report.Fail("wrong_name", "/id", fmt.Sprintf("The id is %q, but the file's name says %q.", t.ID, name), "Make the two the same, or leave id out.")
	}
	switch {
	case len(t.Functions) > 0 && t.Command != nil:
		report.Fail("conflicting_keys", "/command", "A tool has functions or a command, not both.", "Keep one, and give the other a file of its own.")
	case t.Command != nil:
		checkWords(report, "/command", t.Command)
	case len(t.Functions) == 0:
		report.Fail("missing", "/functions", "The tool has neither functions nor a command.", seeSchema)
	}
	if t.Reuse && t.Command == nil {
		report.Fail("conflicting_keys", "/reuse", "Only an MCP server can be reused, as a function's program starts for each call.",
			"Leave reuse out, or name a server with command.")
	}
	seen := map[string]bool{}
	for i, function := range t.Functions {
		at := jsontext.Pointer("/functions", i)
		if seen[function.Name] {
			report.Fail("duplicate", at+"/name", "Another function is named "+function.Name+".", "Rename one.")
		}
		seen[function.Name] = true
		if string(function.Parameters) == "null" {
			t.Functions[i].Parameters = nil
		}
		t.Functions[i].check(report, at)
	}
}

func (f Function) check(report *lint.Report, at string) {
	const legal = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if f.Name == "" || len(f.Name) > longestFunction || strings.Trim(f.Name, legal) != "" {
		report.Fail("invalid_name", at+"/name", fmt.Sprintf("%q cannot name a function.", f.Name),
			fmt.Sprintf("Use up to %d letters, digits, _ and -.", longestFunction))
	}
	checkWords(report, at+"/run", f.Run)
	const example = "Write it like {type: object, properties: {kg: {type: number}}}."
	var shape struct{ Type string }
	if json.Unmarshal(f.InputSchema(), &shape) != nil || shape.Type != "object" {
		report.Fail("invalid_schema", at+"/parameters", "The parameters are not a JSON Schema of type object.", example)
	} else if _, err := schemacheck.Compile(f.InputSchema()); err != nil {
		report.Fail("invalid_schema", at+"/parameters", "The parameters are not a valid JSON Schema: "+err.Error()+".", example)
	}
}

func checkWords(report *lint.Report, at string, words []string) {
	const fix = "Write a list of the program and each argument, as in [python3, price.py]. No shell reads it."
	switch {
	case len(words) == 0 || strings.TrimSpace(words[0]) == "":
		report.Fail("missing", at, "No program is named.", fix)
	case strings.ContainsRune(strings.Join(words, ""), 0):
		report.Fail("invalid_command", at, "A word holds a NUL byte.", fix)
	case strings.ContainsAny(words[0], " \t\n") && !strings.HasPrefix(words[0], ".") && !filepath.IsAbs(words[0]):
		report.Fail("invalid_command", at, "The program's name holds a space.", fix)
	}
}

// resolve follows links, so that a person approves the place that is really reached.
func (t Tool) resolve(report *lint.Report, at string, paths []string) (resolved []string) {
	for i, path := range paths {
		if path == "" || strings.HasPrefix(path, "~") || strings.ContainsAny(path, "*$\x00") {
			report.Fail("invalid_path", jsontext.Pointer(at, i), fmt.Sprintf("%q is not a plain path.", path),
				"Name a file or a folder, from the tool file's folder. Nothing expands ~, * or a variable.")
			continue
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(t.Folder(), path)
		}
		real, err := userfile.Real(path)
		if err != nil {
			report.Fail("invalid_path", jsontext.Pointer(at, i), "The path cannot be followed: "+err.Error()+".", "Name a file or a folder that you may read.")
		}
		resolved = append(resolved, real)
	}
	return resolved
}
