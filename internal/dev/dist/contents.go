package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/cli/command"
)

const (
	program = "./cmd/fruxon"
	manual  = "share/doc/fruxon/"

	regular    fs.FileMode = 0o644
	executable fs.FileMode = 0o755
)

// file is one file of a release. Its path is below a prefix such as ~/.local, where shells look for completions.
type file struct {
	path    string
	mode    fs.FileMode
	content []byte
}

// contents returns a target's files, the binary first.
func contents(t target, ldflags string) ([]file, error) {
	binary, err := compile(t, ldflags)
	if err != nil {
		return nil, err
	}
	pages, err := documents(os.DirFS("."))
	if err != nil {
		return nil, err
	}
	texts, err := licences(t)
	if err != nil {
		return nil, err
	}
	return slices.Concat([]file{
		{"bin/" + t.binary(), executable, binary},
		{"share/bash-completion/completions/fruxon", regular, []byte(command.CompletionScript("bash"))},
		{"share/zsh/site-functions/_fruxon", regular, []byte(command.CompletionScript("zsh"))},
		{"share/fish/vendor_completions.d/fruxon.fish", regular, []byte(command.CompletionScript("fish"))},
	}, pages, texts), nil
}

func compile(t target, ldflags string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "fruxon-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, t.binary())
	if _, err := t.runGo("build", "-ldflags", ldflags, "-o", binary, program); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

// documents returns the manual, with the folders that it links to. It takes files
// by their kind, as trying an example leaves state and programs beside it.
func documents(source fs.FS) (files []file, err error) {
	kinds := []string{".md", ".svg", ".png", ".json", ".yaml", ".yml", ".sh", ".go"}
	for _, root := range []string{"README.md", "docs", "examples", "schemas"} {
		err := fs.WalkDir(source, root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			hidden := strings.HasPrefix(entry.Name(), ".")
			if hidden && entry.IsDir() {
				return fs.SkipDir
			}
			if hidden || entry.IsDir() || !slices.Contains(kinds, filepath.Ext(path)) {
				return nil
			}
			content, err := fs.ReadFile(source, path)
			files = append(files, file{manual + path, regular, content})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
