package agentfile

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

const serversPointer = "/definition/mcpServers"

// CheckDeclare fails if Declare would. It changes nothing.
func CheckDeclare(path, tool, spec string) error {
	if _, err := fileWithSource(path, tool, spec); err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return document.Unwritable(path, err)
	}
	file, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return document.Unwritable(path, err)
	}
	_ = file.Close()
	// The file is replaced by a rename, so its folder must take a new one.
	probe, err := os.CreateTemp(filepath.Dir(target), ".fruxon-")
	if err != nil {
		return document.Unwritable(path, err)
	}
	_ = probe.Close()
	return os.Remove(probe.Name())
}

// Declare makes a tool's entry in mcpServers read tool=spec, and changes no other byte of the file.
func Declare(path, tool, spec string) error {
	edited, err := fileWithSource(path, tool, spec)
	if err != nil {
		return err
	}
	return document.WriteFile(path, edited)
}

func fileWithSource(path, tool, spec string) ([]byte, error) {
	if info, err := os.Stat(path); path == "-" || err == nil && !info.Mode().IsRegular() {
		return nil, exitcode.New(exitcode.Validation, "file_unwritable", "The source cannot be written back to %s, which is not a plain file.", path).
			WithHint("Name the agent's file with --file.")
	}
	data, err := document.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return withSource(path, data, tool, spec)
}

// withSource tries the new entry at each place where the old one is spelt, and
// lets the file's own parser say which edit changed that entry and nothing else.
func withSource(name string, data []byte, tool, spec string) ([]byte, error) {
	text, err := document.Text(name, data)
	if err != nil {
		return nil, err
	}
	servers, content, err := readServers(name, text)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(servers, func(entry string) bool { return api.ServerName(entry) == tool })
	if at < 0 {
		return nil, exitcode.New(exitcode.NotFound, "not_declared", "%s does not list %q in mcpServers.", name, tool).
			WithHint("List it there, or name the file that does with --file.")
	}
	old, entry := servers[at], tool+"="+spec
	servers[at] = entry
	quoted := string(jsontext.Of(entry))
	for _, start := range occurrences(text, old) {
		for _, spelling := range []string{entry, quoted} {
			edited := text[:start] + spelling + text[start+len(old):]
			now, changed, err := readServers(name, edited)
			if err == nil && slices.Equal(now, servers) && onlyServersDiffer(content, changed) {
				return encodingOf(data).NewEncoder().Bytes([]byte(edited))
			}
		}
	}
	return nil, exitcode.New(exitcode.Validation, "cannot_declare", "The entry for %s in %s cannot take that source without another change to the file.", tool, name).
		WithHint("Write %s in mcpServers yourself, and leave out --from. In a persona, spell a comma as %%2C and ] as %%5D.", quoted)
}

// readServers returns a file's mcpServers and, unless it is a persona, its whole content.
func readServers(name, text string) ([]string, json.RawMessage, error) {
	if IsPersona(name) {
		head, err := ParseFrontmatter(name, text)
		return head.Get("mcpServers").List(), nil, err
	}
	parsed, err := document.Parse(name, []byte(text))
	if err != nil {
		return nil, nil, err
	}
	body, _ := api.ParseBody(parsed.JSON) // A fault elsewhere in the body is the lint's to report.
	return body.Definition.MCPServers, parsed.JSON, nil
}

// onlyServersDiffer is false of an edit to a YAML anchor that is used elsewhere too.
func onlyServersDiffer(before, after json.RawMessage) bool {
	return before == nil || !slices.ContainsFunc(jsontext.Diff(before, after), func(change jsontext.Change) bool {
		return !strings.HasPrefix(change.Path, serversPointer)
	})
}

// occurrences lists where an entry might stand: not inside a word, and those after the key first.
func occurrences(text, entry string) []int {
	const mostTried = 200 // Each costs a parse.
	isEdge := func(at int) bool {
		return at < 0 || at >= len(text) || strings.IndexByte(" \t\r\n[],:\"'", text[at]) >= 0
	}
	key := strings.Index(text, "mcpServers")
	var before, after []int
	for start := range len(text) {
		switch {
		case !strings.HasPrefix(text[start:], entry) || !isEdge(start-1) || !isEdge(start+len(entry)):
		case start < key:
			before = append(before, start)
		default:
			after = append(after, start)
		}
	}
	all := append(after, before...)
	return all[:min(len(all), mostTried)]
}

func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	}
	return unicode.UTF8
}
