// Package bundle fetches a package of a tool, skills and personas, and says
// what is in it. It installs nothing, and runs nothing that the package holds.
package bundle

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/skills"
	"fruxon/internal/tool/source"
)

// Origin says exactly what was fetched.
type Origin struct {
	Name    string `json:"name"`
	Source  string `json:"source"` // With its commit or version. For a folder, its path.
	Commit  string `json:"commit,omitempty"`
	Version string `json:"version,omitempty"`
	Digest  string `json:"digest"` // Of all that can be imported from it.
}

// Bundle is a package, in memory.
type Bundle struct {
	Origin
	Tool     *Tool
	Skills   []Skill
	Personas []Persona
	Reported []Remark // What it holds that we have no use for.
	Skipped  []Remark // What is wrong with the rest.
}

// Remark is about one part of a package.
type Remark struct {
	Path    string `json:"path"`
	Name    string `json:"name,omitempty"` // Of the tool, skill or persona that it would have been.
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// fetched is a package before it is looked into.
type fetched struct {
	Origin
	*tree
	kind   source.LinkKind
	folder string // The name of its top folder.
}

// Names reports whether an argument names a package, and not some other file.
func Names(argument string) bool {
	if info, err := os.Stat(argument); err == nil {
		return argument != "-" && (info.IsDir() || isMainFile(argument))
	}
	scheme, _, _ := strings.Cut(strings.ToLower(argument), ":")
	return source.IsGitHub(argument) || strings.Contains(argument, "://") || strings.Contains(argument, ":") && (scheme == "npm" || scheme == "uvx" || scheme == "pipx")
}

func isMainFile(name string) bool { return strings.EqualFold(filepath.Base(name), skills.MainFile) }

// Open reads the package that an argument names. home is the state folder, which is part of no package.
func Open(ctx context.Context, argument, home string) (*Bundle, error) {
	if info, err := os.Stat(argument); err == nil {
		return openFolder(ctx, argument, info.IsDir(), home)
	}
	scratch, err := os.MkdirTemp("", "fruxon-import-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	fetch := fetchFromNPM
	if source.IsGitHub(argument) {
		fetch = fetchFromGitHub
	}
	got, err := fetch(ctx, argument, scratch)
	if err != nil {
		return nil, err
	}
	return got.inspect()
}

func openFolder(ctx context.Context, argument string, isFolder bool, home string) (*Bundle, error) {
	place, err := filepath.Abs(argument)
	if err != nil {
		return nil, err
	}
	folder, kind := place, source.Directory
	if !isFolder {
		folder, kind = filepath.Dir(place), source.OneSkill
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, exitcode.New(exitcode.Validation, "file_unreadable", "Cannot read %s: %w.", argument, err).WithHint("Name a folder that you may read.")
	}
	defer root.Close()
	files, err := readFolder(ctx, root, home)
	if err != nil {
		return nil, err
	}
	name := filepath.Base(folder)
	return fetched{Origin{Name: name, Source: place}, files, kind, name}.inspect()
}
