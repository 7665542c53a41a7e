package confine

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/tool/process"
)

// needs collects what a program must read in order to run. The files that it goes by may be the tool's own,
// so they can lead only to executables and to the standard folders beside those.
type needs struct {
	dir      string
	search   []string // The tool's PATH.
	followed []string
	paths    []string
}

func interpreterPaths(program string, spec process.Spec) []string {
	n := needs{dir: spec.Dir}
	for _, entry := range spec.Env {
		name, value, _ := strings.Cut(entry, "=")
		switch name {
		case "PATH":
			n.search = filepath.SplitList(value)
		case "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS":
			n.paths = append(n.paths, filepath.SplitList(value)...)
		}
	}
	n.addCommand(program, spec.Args)
	return n.paths
}

// addCommand sees through env, as in "env -S NAME=value node --flag".
func (n *needs) addCommand(program string, args []string) {
	n.addProgram(program)
	if filepath.Base(program) != "env" {
		return
	}
	for _, word := range strings.Fields(strings.Join(args, " ")) {
		if word = strings.TrimPrefix(word, "-S"); word != "" && word[0] != '-' && !strings.Contains(word, "=") {
			n.addProgram(word)
		}
	}
}

func (n *needs) addProgram(name string) {
	program := n.find(name)
	if program == "" || slices.Contains(n.followed, program) {
		return
	}
	n.followed = append(n.followed, program)
	file := resolve(program)
	n.paths = append(n.paths, file)
	// A virtualenv's python is a link out of it, and needs both ends.
	n.addInstallation(resolve(filepath.Dir(program)))
	n.addInstallation(filepath.Dir(file))
	if above, _, found := strings.Cut(file, "/node_modules/"); found {
		n.addEntries(above, "node_modules")
	}
	if line, isScript := strings.CutPrefix(opening(file, 256), "#!"); isScript {
		line, _, _ = strings.Cut(line, "\n")
		if words := strings.Fields(line); len(words) > 0 {
			n.addCommand(words[0], words[1:])
		}
	}
	if slices.Contains([]string{"sh", "bash", "dash", "zsh"}, filepath.Base(program)) {
		for _, usual := range []string{"python3", "python", "node"} { // A shell script does not say what it will start.
			n.addProgram(usual)
		}
	}
}

// find returns "" unless the name leads to an executable file.
func (n *needs) find(name string) string {
	candidates := []string{name}
	if filepath.Base(name) == name {
		candidates = nil
		for _, folder := range n.search {
			candidates = append(candidates, filepath.Join(folder, name))
		}
	}
	for _, path := range candidates {
		if !filepath.IsAbs(path) {
			path = filepath.Join(n.dir, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}

// addInstallation adds what was installed with a folder of programs. It never adds the folder above as a whole,
// which for ~/bin would be the user's home.
func (n *needs) addInstallation(programs string) {
	if slices.Contains(n.followed, programs) {
		return
	}
	n.followed = append(n.followed, programs)
	prefix := filepath.Dir(programs)
	switch filepath.Base(programs) {
	case "shims": // Those of pyenv, and of rbenv and nodenv, which are built alike.
		n.addEntries(prefix, "shims", "bin", "libexec", "versions", "version", "plugins", "pyenv.d", "rbenv.d", "nodenv.d")
		for folder := resolve(n.dir); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			n.addEntries(folder, ".python-version", ".ruby-version", ".node-version")
		}
	case "bin":
		n.addEntries(prefix, "bin", "lib", "lib64", "libexec", "pyvenv.cfg")
		if _, err := os.Stat(filepath.Join(prefix, "conda-meta")); err == nil {
			n.addEntries(prefix, "share", "ssl", "etc")
		}
		n.addBaseOfVirtualenv(prefix)
	}
}

// addBaseOfVirtualenv is for one that holds a copy of python, and no link to it.
func (n *needs) addBaseOfVirtualenv(prefix string) {
	for line := range strings.Lines(opening(filepath.Join(prefix, "pyvenv.cfg"), 4<<10)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "home" {
			n.addEntries(prefix, "share")
			n.addProgram(filepath.Join(strings.TrimSpace(value), "python3"))
		}
	}
}

// addEntries leaves out links, which could lead anywhere.
func (n *needs) addEntries(folder string, names ...string) {
	for _, name := range names {
		path := filepath.Join(folder, name)
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink == 0 {
			n.paths = append(n.paths, path)
		}
	}
}

// opening returns the first bytes of a regular file, or "".
func opening(path string, most int64) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(io.LimitReader(file, most))
	return string(data)
}
