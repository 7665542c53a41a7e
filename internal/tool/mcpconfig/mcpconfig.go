// Package mcpconfig reads the lists of MCP servers that other programs keep:
// .mcp.json, Codex's config.toml and their like. No error or note
// of its own repeats a value from the file, which may be a secret.
package mcpconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// Server is one entry of a config.
type Server struct {
	Name     string
	Line     int
	Disabled bool
	Fault    error  // Why it cannot be imported.
	Filter   string // The key by which the entry hides some functions, which a tool cannot.

	URL     string
	Program string
	Args    []string
	Dir     string
	Env     []Value
	Headers []Value
}

type entry struct {
	Type     string            `json:"type"`
	Command  string            `json:"command"`
	Args     []json.RawMessage `json:"args"`
	Cwd      string            `json:"cwd"`
	Env      jsontext.Object   `json:"env"`
	EnvFile  string            `json:"envFile"`
	URL      string            `json:"url"`
	Headers  jsontext.Object   `json:"headers"`
	Helper   string            `json:"headersHelper"`
	Disabled bool              `json:"disabled"`
}

// Parse returns a config's servers in its order. folder is where relative paths start.
func Parse(name string, data []byte, folder string) ([]Server, error) {
	entries, err := list(name, data)
	if err != nil {
		return nil, err
	}
	var servers []Server
	taken := map[string]bool{}
	for _, one := range entries {
		server := Server{Name: one.name, Line: one.line, Filter: filterOf(one.raw)}
		if server.Fault = server.read(one.raw, cmp.Or(one.folder, folder)); taken[server.Name] {
			server.Fault = unsupported("An earlier server has the same name.").WithHint("Rename one of the two.")
		}
		servers, taken[server.Name] = append(servers, server), true
	}
	return servers, nil
}

var settingsFolders = []string{".vscode", ".cursor", ".codex", ".gemini", ".zed", ".roo", ".amazonq", ".devcontainer", ".opencode"}

// FolderOf is the folder that a config's relative paths start from: its project's.
func FolderOf(path string) (string, error) {
	folder, err := filepath.Abs(filepath.Dir(path))
	if slices.Contains(settingsFolders, filepath.Base(folder)) {
		folder = filepath.Dir(folder)
	}
	return folder, err
}

// withoutExcerpt drops the parser's own words, which quote the text at fault.
func withoutExcerpt(fault *exitcode.Error) error {
	places := []document.Place{{}}
	_ = json.Unmarshal(fault.Details, &places)
	fault.Message = fmt.Sprintf("%s, line %d: invalid syntax.", places[0].File, places[0].Line)
	return fault
}

func (s *Server) read(raw json.RawMessage, folder string) error {
	var e entry
	if err := json.Unmarshal(commonForm(raw), &e); err != nil {
		key := "env or headers"
		if mismatch := (*json.UnmarshalTypeError)(nil); errors.As(err, &mismatch) {
			key = cmp.Or(mismatch.Field, key)
		}
		return unsupported("Its %s has the wrong type.", key).WithHint("command and url are text, args is a list, and env and headers are objects.")
	}
	s.Disabled, s.URL = e.Disabled, strings.TrimSpace(e.URL)
	switch kind := strings.ToLower(e.Type); {
	case !slices.Contains([]string{"", "stdio", "local", "remote", "http", "streamable-http", "streamable_http", "streamablehttp"}, kind):
		return unsupported("Its type is neither stdio nor http.").WithHint("SSE and WebSocket are not spoken. Give the server's Streamable HTTP address, with the type http.")
	case e.Command == "" && s.URL == "" && objectOf(raw).Get("settings") != nil:
		return unsupported("An editor's extension starts it, so the file has no command.").
			WithHint("Define it with fruxon tools add, by the server's manual.")
	case (e.Command == "") == (s.URL == ""):
		return unsupported("It needs either a command or a url.").WithHint("Give it exactly one of the two.")
	case e.EnvFile != "" || e.Helper != "":
		return unsupported("It takes values from an envFile or a headersHelper.").WithHint(`List each under env or headers instead, as "NAME": "${NAME}".`)
	}
	var err error
	if s.URL != "" {
		if s.Headers, err = readValues(e.Headers, folder); err != nil {
			return err
		}
		return s.checkWords([]string{s.URL}, func(int) string { return "Its url" })
	}
	if s.Env, err = readValues(e.Env, folder); err != nil {
		return err
	}
	return s.readCommand(e, folder)
}

func (s *Server) readCommand(e entry, folder string) error {
	first, _, spaced := strings.Cut(e.Command, " ")
	if spaced && !strings.ContainsAny(first, `/\`) && strings.ContainsAny(e.Command, shellMarks) {
		return unsupported("Its command is a line for a shell.").WithHint("Give only the program as command, and each argument in args.")
	}
	words := []string{expandPath(e.Cwd, folder), expandPath(strings.TrimSpace(e.Command), folder)}
	for _, raw := range e.Args {
		arg, isScalar := scalar(raw)
		if !isScalar {
			return unsupported("One of its args is not text.").WithHint("Write each argument as a string.")
		}
		words = append(words, expandFolders(arg, folder))
	}
	err := s.checkWords(words, func(at int) string {
		return []string{"Its cwd", "Its command", fmt.Sprintf("Its argument %d", at-1)}[min(at, 2)]
	})
	if err != nil {
		return err
	}
	s.Dir, s.Program, s.Args = words[0], words[1], words[2:]
	if !filepath.IsAbs(s.Dir) {
		s.Dir = filepath.Join(folder, s.Dir)
	}
	if info, err := os.Stat(s.Dir); err != nil || !info.IsDir() {
		return unsupported("Its cwd is not a folder on this machine.").WithHint("Correct it, or remove it.")
	}
	if filepath.Base(s.Program) != s.Program && !filepath.IsAbs(s.Program) {
		s.Program = filepath.Join(s.Dir, s.Program)
	}
	return nil
}

// checkWords vets what the catalog would keep in the clear.
func (s *Server) checkWords(words []string, place func(at int) string) error {
	fix := `Remove it there, and give it under env, as "NAME": "value", with the name that the server's manual gives.`
	if s.URL != "" {
		fix = `Remove it there, and give it under headers, as "Authorization": "Bearer value".`
	}
	for at, word := range words {
		switch {
		case reference().MatchString(word):
			return unsupported("%s holds a ${...} reference, and a tool's command or address is fixed when it is approved.", place(at)).
				WithHint("Write the value in its place. If it is a secret: %s", fix)
		case LooksSecret(words[max(at-1, 0)], word) || s.repeatsSecret(word):
			return exitcode.New(exitcode.Validation, "secret_in_argument", "%s looks as if it holds a secret, and would be stored in the clear.", place(at)).
				WithHint("%s If it is no secret, define the tool with fruxon tools add.", fix)
		}
	}
	return nil
}

func unsupported(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "unsupported_server", format, args...)
}
