//go:build interop

package interop

import (
	"bytes"
	"encoding/base64"
	"errors"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model/provider/providertest"
)

// withFilesystem returns the one folder that the server may use. It does not exist yet.
func withFilesystem(t *testing.T) (*sandbox, string) {
	t.Helper()
	server := filepath.Join(npmInstall(t, "@modelcontextprotocol/server-filesystem@2026.8.31"), "mcp-server-filesystem")
	s := newSandbox(t)
	folder := filepath.Join(s.home, "a, folder")
	s.fruxon(0, "tools", "add", "files", "--command", server, "--arg", folder)
	return s, folder
}

func TestFilesystemChangesRealFiles(t *testing.T) {
	s, folder := withFilesystem(t)
	must(t, os.Mkdir(folder, 0o700))
	note := filepath.Join(folder, "note.txt")
	s.deploy("clerk", scripted("files",
		turn(call("write_file", object{"path": note, "content": "größe=1,2\n日本語\n"})),
		turn(call("edit_file", object{"path": note, "edits": []object{{"oldText": "1,2", "newText": "3"}}})),
		turn(call("read_text_file", object{"path": note}), call("list_directory", object{"path": folder})),
	))
	run := s.ask(0, "clerk", "Go", "--strict")
	wantContains(t, run.result("read_text_file", "succeeded"), "größe=3")
	wantContains(t, run.result("list_directory", "succeeded"), "note.txt")
	if got, err := os.ReadFile(note); string(got) != "größe=3\n日本語\n" {
		t.Errorf("the file holds %q (%v)", got, err)
	}

	var record struct{ Status string }
	s.fruxon(0, "agents", "executions", "get", "clerk", run.last().RecordID).decode(&record)
	if record.Status != "COMPLETED" {
		t.Errorf("the run is recorded as %s", record.Status)
	}
}

func TestFilesystemRefusalsAreFailedCalls(t *testing.T) {
	s, folder := withFilesystem(t)
	must(t, os.Mkdir(folder, 0o700))
	s.deploy("clerk", scripted("files", turn(
		call("read_text_file", object{"path": filepath.Join(folder, "missing.txt")}),
		call("list_directory", object{"path": s.home}),
	)))
	run := s.ask(0, "clerk", "Go")
	wantContains(t, run.result("read_text_file", "failed"), "ENOENT")
	wantContains(t, run.result("list_directory", "failed"), "Access denied")
	if got := run.last().ToolErrors; got != 2 {
		t.Errorf("tool_errors = %d, want 2", got)
	}
}

func TestFilesystemLongFileKeepsBothEnds(t *testing.T) {
	s, folder := withFilesystem(t)
	log := s.write(filepath.Join(filepath.Base(folder), "big.log"), "first\n"+strings.Repeat("filler line\n", 200_000)+"last")
	s.deploy("clerk", scripted("files", turn(call("read_text_file", object{"path": log}))))
	got := s.ask(0, "clerk", "Go").result("read_text_file", "succeeded")
	if !strings.HasPrefix(got, "first") || !strings.HasSuffix(got, "last") || !strings.Contains(got, "[truncated") || len(got) > 65<<10 {
		t.Errorf("got %d bytes, want a marked excerpt of about 64 KiB: %.100s", len(got), got)
	}
}

func TestFilesystemFunctionThatIsNotOfferedDoesNotRun(t *testing.T) {
	s, folder := withFilesystem(t)
	must(t, os.Mkdir(folder, 0o700))
	note := filepath.Join(folder, "note.txt")
	definition := scripted("files", turn(
		call("files__write_file", object{"path": note, "content": "x"}),
		call("list_allowed_directories", nil),
	))
	delete(definition, "mcpServers")
	definition["tools"] = []object{{"toolKey": object{"integrationId": "files", "id": "list_allowed_directories"}}}
	s.deploy("clerk", definition)
	run := s.ask(0, "clerk", "Go")
	wantContains(t, run.result("list_allowed_directories", "succeeded"), folder)
	if _, err := os.Stat(note); !errors.Is(err, fs.ErrNotExist) || run.last().ToolErrors != 1 {
		t.Errorf("want no file and one failed call, got %v\n%s", err, run.raw)
	}
}

func TestFilesystemThatCannotStartSaysWhy(t *testing.T) {
	s, _ := withFilesystem(t)
	s.deploy("clerk", scripted("files"))
	run := s.ask(0, "clerk", "Go")
	if !slices.Equal(run.last().MissingTools, []string{"files"}) ||
		!slices.ContainsFunc(run.all("status"), func(f frame) bool { return f.Reason == "start_failed" }) {
		t.Errorf("the tool is not reported as missing:\n%s", run.raw)
	}
	wantContains(t, run.raw, "directories are accessible")
}

// The server would serve the whole home folder, so each refusal here is the kernel's.
func TestFilesystemConfinedReachesOnlyWhatIsAllowed(t *testing.T) {
	t.Parallel()
	s := withRegistries(t, t.TempDir())
	note := s.write("note.txt", "a note")
	add := []string{"tools", "add", "files", "--from", "npm:@modelcontextprotocol/server-filesystem@2026.8.31", "--arg", s.home, "--replace"}
	try := func(wantExit int, function, path string, more ...string) string {
		return s.fruxon(wantExit, append([]string{"tools", "run", "files", "--yes", "--tool", function, "-p", "path=" + path}, more...)...).stdout
	}
	catalog := filepath.Join(s.home, "fruxon", "tools.json")

	s.fruxon(0, append(add, "--confine", "--allow-write", "out")...)
	wantContains(t, try(0, "read_text_file", note), "a note")
	try(0, "write_file", filepath.Join(s.home, "out", "new.txt"), "-p", "content=new")
	wantContains(t, try(1, "write_file", note, "-p", "content=new"), "EACCES")
	wantContains(t, try(1, "read_text_file", catalog), "EACCES")

	s.fruxon(0, add...)
	try(0, "write_file", note, "-p", "content=new")
	try(0, "read_text_file", catalog)
}

func TestFilesystemImageReachesTheModelOnlyAsAnImage(t *testing.T) {
	s, folder := withFilesystem(t)
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 48))))
	path := s.write(filepath.Join(filepath.Base(folder), "chart.png"), picture.String())
	read := providertest.ToolCall{Name: "files__read_media_file", Arguments: jsontext.Of(object{"path": path})}
	model := providertest.Start(t, providertest.Reply{ToolCalls: []providertest.ToolCall{read}}, providertest.Reply{Text: "A chart."})
	s.setenv("OPENAI_BASE_URL", model.URL)
	s.deploy("clerk", object{"provider": object{"providerId": "openai", "model": providertest.Model}, "mcpServers": []string{"files"}})
	s.ask(0, "clerk", "Go", "--strict")

	requests := model.Requests()
	sent, encoded := string(requests[len(requests)-1].Body), base64.StdEncoding.EncodeToString(picture.Bytes())
	wantContains(t, sent, `"data:image/png;base64,`+encoded+`"`)
	// The server repeats the bytes in structuredContent.
	if copies := strings.Count(sent, encoded[:24]); copies != 1 {
		t.Errorf("the model got the image's base64 %d times: %s", copies, sent)
	}
}
