package catalog

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
)

// checkScript fails if a tool file's program is there, and yet every call of it would fail.
func (d Definition) checkScript(command Command) error {
	unusable := func(script, why string) *exitcode.Error {
		return exitcode.New(exitcode.NotFound, "no_executable", "The tool %s runs %s, %s.", d.Name, script, why)
	}
	if script := command.interpreted(); script != "" && !exists(script) {
		return unusable(script, "which is missing").WithHint("Restore it, or correct %s. A path starts at that file's folder.", d.File.Path)
	}
	if !filepath.IsAbs(command.Program) {
		return nil
	}
	switch line := firstLine(command.Program); {
	case strings.HasPrefix(line, "\uFEFF#!"):
		return unusable(command.Program, "which has a byte order mark before its #!").WithHint("Save it as UTF-8 without a BOM.")
	case strings.HasPrefix(line, "#!") && strings.HasSuffix(line, "\r") && !strings.Contains(line, " -S"): // env -S drops the CR.
		return unusable(command.Program, "whose #! line ends in CRLF").
			WithHint("Save it with LF line endings, and keep them with eol=lf in .gitattributes.")
	}
	return nil
}

// interpreted is the path of the script in a command such as python3 -u price.py, or "" where that is not certain.
func (c Command) interpreted() string {
	interpreter := strings.TrimRight(filepath.Base(c.Program), "0123456789.")
	if !slices.Contains([]string{"python", "node", "sh", "bash", "ruby", "perl", "php"}, interpreter) {
		return ""
	}
	for _, arg := range c.Args {
		switch {
		case slices.Contains([]string{"-u", "-B", "-eu", "--"}, arg): // These take no value.
			continue
		case strings.HasPrefix(arg, "-"), interpreter == "node" && filepath.Ext(arg) == "": // Node adds .js by itself.
			return ""
		case filepath.IsAbs(arg):
			return arg
		}
		return filepath.Join(c.Dir, arg)
	}
	return ""
}

// firstLine is "" for what cannot be read, as a program need only be executable.
func firstLine(path string) string {
	const longestShebang = 256
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	opening, _ := io.ReadAll(io.LimitReader(file, longestShebang))
	line, _, _ := strings.Cut(string(opening), "\n")
	return line
}
