// Package lockfile reads, writes and compares fruxon.lock. The file travels
// with a project, so it holds no command, no machine's path and no secret.
package lockfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/userfile"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/source"
)

// A file takes a later format only if it holds what that added, so that any other stays readable by older releases.
const (
	plainFormat    = 1
	confinedFormat = 2
	reusedFormat   = 3
)

// Name is that of a project's lock file.
const Name = "fruxon.lock"

// Tools is a lock's content, by the tools' names.
type Tools map[string]Tool

// Tool is what one tool offers and, if it has a Source, how to get it again.
type Tool struct {
	Origin
	Functions map[string]Function `json:"functions"`
}

// Origin is all that installing a tool takes.
type Origin struct {
	Source         string          `json:"source,omitempty"`
	Version        string          `json:"version,omitempty"`
	InstallScripts bool            `json:"installScripts,omitempty"`
	Args           []string        `json:"args,omitempty"`
	Env            []string        `json:"env,omitempty"`
	Headers        []string        `json:"headers,omitempty"`
	ReadOnly       map[string]bool `json:"readOnly,omitempty"`
	Confine        *Confinement    `json:"confine,omitempty"`
	Reuse          bool            `json:"reuse,omitempty"`
}

// Function is what a model is told of one function.
type Function struct {
	Title        string          `json:"title,omitempty"`
	Description  string          `json:"description,omitempty"`
	ReadOnly     bool            `json:"readOnly"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
}

type content struct {
	LockVersion int   `json:"lockVersion"`
	Tools       Tools `json:"tools"`
}

// Read checks every source, as anyone may have written the file.
func Read(path string) (Tools, error) {
	if _, err := userfile.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, exitcode.New(exitcode.NotFound, "no_lock_file", "There is no lock file %s.", path).WithHint("Write one with: fruxon tools lock")
	}
	data, err := document.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := document.Parse(path, data)
	if err != nil {
		return nil, invalid("%w", err)
	}
	var locked content
	if _ = json.Unmarshal(file.JSON, &locked); locked.LockVersion < plainFormat || locked.LockVersion > reusedFormat {
		return nil, invalid("%s is not a lock file of format %d to %d.", path, plainFormat, reusedFormat).
			WithHint("Upgrade fruxon if a newer one wrote it, or name another file.")
	}
	strict := json.NewDecoder(bytes.NewReader(file.JSON))
	strict.DisallowUnknownFields()
	if err := strict.Decode(&locked); err != nil {
		return nil, invalid("%s is not a valid lock file: %w.", path, err)
	}
	for name, tool := range locked.Tools {
		if tool.Equal(Origin{}) {
			continue
		}
		if outside, found := tool.Confine.pathOutside(); found {
			return nil, invalid("In %s, %q is allowed %q, which is not a path inside the project.", path, name, outside)
		}
		spec, err := source.Parse(tool.Pinned())
		if err != nil {
			return nil, invalid("In %s, the source of %q is refused. %w", path, name, err)
		}
		if spec.Version != tool.Version || (spec.URL == "") == (tool.Version == "") {
			return nil, invalid("In %s, %q needs either a package and its exact version, or an address.", path, name)
		}
	}
	return locked.Tools, nil
}

func invalid(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_lock_file", format, args...).WithHint("Restore the file, or delete it and run: fruxon tools lock")
}

// Write gives the same bytes for the same tools.
func Write(path string, tools Tools) error {
	format := plainFormat
	for _, tool := range tools {
		if tool.Confine != nil {
			format = max(format, confinedFormat)
		}
		if tool.Reuse {
			format = reusedFormat
		}
	}
	data, err := document.Encode(path, jsontext.Of(content{format, tools}))
	if err != nil {
		return err
	}
	return document.WriteFile(path, data)
}

// Pinned is the spec of this very version.
func (o Origin) Pinned() string {
	if o.Version == "" {
		return o.Source
	}
	return o.Source + "@" + o.Version
}

// Equal takes an empty list for an absent one.
func (o Origin) Equal(other Origin) bool {
	return jsontext.Equal(jsontext.Of(o), jsontext.Of(other))
}

// Private names what keeps an origin out of a shared file, or is "".
func (o Origin) Private() string {
	switch {
	case strings.Contains(o.Source, "?"):
		return "its address has a query, which may hold a key"
	case slices.ContainsFunc(o.Args, isMachinePath):
		return "an argument is a path on this machine"
	case slices.ContainsFunc(o.Args, mayBeSecret):
		return "an argument may hold a secret"
	}
	return ""
}

func isMachinePath(arg string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(arg, func(r rune) bool { return r == '=' || r == ',' }), func(part string) bool {
		hasDrive := len(part) > 2 && part[1] == ':' && (part[2] == '\\' || part[2] == '/')
		return hasDrive || strings.ContainsAny(part[:1], `/~\`) || strings.Contains(part, ":///")
	})
}

func mayBeSecret(arg string) bool {
	if strings.Contains(arg, "://") && strings.ContainsAny(arg, "@?") {
		return true
	}
	words := strings.FieldsFunc(strings.ToLower(arg), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc([]string{"key", "token", "secret", "password", "authorization", "bearer"}, func(sign string) bool { return strings.HasSuffix(word, sign) })
	})
}
