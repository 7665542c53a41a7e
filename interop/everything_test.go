//go:build interop

package interop

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"fruxon/internal/model/provider/providertest"
)

const everythingPackage = "@modelcontextprotocol/server-everything@2026.8.31"

func withEverything(t *testing.T, flags ...string) *sandbox {
	t.Helper()
	server := filepath.Join(npmInstall(t, everythingPackage), "mcp-server-everything")
	s := newSandbox(t)
	s.fruxon(0, append([]string{"tools", "add", "everything", "--command", server, "--arg", "stdio"}, flags...)...)
	return s
}

func TestEverythingReturnsEachKindOfResult(t *testing.T) {
	const message = "a,b=c\n\"שלום\" <🙂>"
	s := withEverything(t)
	s.deploy("a", scripted("everything", turn(
		call("echo", object{"message": message}),
		call("get-sum", object{"a": 19, "b": 23.5}),
		call("get-structured-content", object{"location": "Chicago"}),
		call("get-tiny-image", nil),
		call("get-resource-links", object{"count": 2}),
		call("get-resource-reference", object{"resourceType": "Text", "resourceId": 7}),
	)))
	run := s.ask(0, "a", "Go", "--strict")
	for function, want := range map[string]string{
		"echo":                   "Echo: " + message,
		"get-sum":                "is 42.5.",
		"get-structured-content": `"conditions":"Light rain / drizzle"`,
		"get-tiny-image":         "[image: image/png, ",
		"get-resource-links":     "[link to ",
		"get-resource-reference": "Resource 7",
	} {
		wantContains(t, run.result(function, "succeeded"), want)
	}
}

func TestEverythingStaysUsableAfterAnError(t *testing.T) {
	s := withEverything(t)
	s.deploy("a", scripted("everything",
		turn(call("get-sum", object{"a": "one", "b": 2})),
		turn(call("echo", object{"message": "still here"})),
	))
	run := s.ask(0, "a", "Go")
	wantContains(t, run.result("get-sum", "failed"), "expected number")
	wantContains(t, run.result("echo", "succeeded"), "still here")
	if got := run.last().ToolErrors; got != 1 {
		t.Errorf("tool_errors = %d, want 1", got)
	}
	s.ask(1, "a", "Go", "--strict")
}

func TestEverythingSendsItsImageOnToTheModel(t *testing.T) {
	model := providertest.Start(t,
		providertest.Reply{ToolCalls: []providertest.ToolCall{{Name: "everything__get-tiny-image"}}},
		providertest.Reply{Text: "A logo."},
	)
	s := withEverything(t)
	s.setenv("OPENAI_BASE_URL", model.URL)
	s.deploy("a", object{"provider": object{"providerId": "openai", "model": providertest.Model}, "mcpServers": []string{"everything"}})
	s.ask(0, "a", "Go", "--strict")

	requests := model.Requests()
	last := requests[len(requests)-1].Body
	match := regexp.MustCompile(`"data:image/png;base64,([^"]+)"`).FindSubmatch(last)
	if match == nil {
		t.Fatalf("the model got no image: %s", last)
	}
	source, err := os.ReadFile(filepath.Join(npmInstall(t, everythingPackage), "../@modelcontextprotocol/server-everything/dist/tools/get-tiny-image.js"))
	must(t, err)
	held, err := base64.StdEncoding.DecodeString(string(regexp.MustCompile(`iVBOR[^"]+`).Find(source)))
	must(t, err)
	sent, err := base64.StdEncoding.DecodeString(string(match[1]))
	must(t, err)
	// The server's image has a colour profile with a wrong checksum, which is left out.
	_, pixels, _ := bytes.Cut(held, []byte("IDAT"))
	if _, err := png.Decode(bytes.NewReader(sent)); err != nil || len(pixels) == 0 || !bytes.HasSuffix(sent, pixels) {
		t.Errorf("the model got another image than the server holds (%v): %s", err, match[1])
	}
}

func TestEverythingSeesOnlyWhatItDeclares(t *testing.T) {
	s := withEverything(t, "--env", "SHOP_KEY")
	s.storeSecret("everything", "SHOP_KEY", "a-made-up-key")
	s.setenv("UNDECLARED", "private")
	s.deploy("a", scripted("everything", turn(call("get-env", nil))))

	var env map[string]string
	must(t, json.Unmarshal([]byte(s.ask(0, "a", "Go").result("get-env", "succeeded")), &env))
	if got := env["SHOP_KEY"]; got != "[secret SHOP_KEY]" {
		t.Errorf("SHOP_KEY = %q, want it passed on and masked", got)
	}
	for name := range env {
		if name == "UNDECLARED" || strings.HasPrefix(name, "FRUXON_") {
			t.Errorf("the server got %s", name)
		}
	}
}

// Under npx the server is a grandchild, and once it logs on a timer it no longer
// ends with its stdin. Only stopping the whole group gets rid of it.
func TestEverythingUnderNpxEndsWithTheRun(t *testing.T) {
	prefix := filepath.Join(npmInstall(t, everythingPackage), "..", "..")
	s := newSandbox(t)
	s.fruxon(0, "tools", "add", "everything", "--command", "npx",
		"--args=--offline,--no-update-notifier,--yes=false", "--arg=--prefix="+prefix, "--arg", "mcp-server-everything")
	s.deploy("a", scripted("everything", turn(call("toggle-simulated-logging", nil))))
	wantContains(t, s.ask(0, "a", "Go").result("toggle-simulated-logging", "succeeded"), "Started")
	s.wantNoProcesses()
}

// The first call would take an hour, so the second is answered only if they run
// side by side. The signal then finds the server in the middle of a call.
func TestEverythingRunsCallsInParallelUntilASignal(t *testing.T) {
	for signal, wantExit := range map[syscall.Signal]int{syscall.SIGINT: 1, syscall.SIGTERM: 1, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			s := withEverything(t)
			s.deploy("a", scripted("everything", turn(
				call("trigger-long-running-operation", object{"duration": 3600, "steps": 1}),
				call("echo", object{"message": "overtook"}),
			)))
			cmd := s.command(build(t, "./cmd/fruxon"), "agents", "draft", "run", "a", "-p", "user_query=Go")
			stdout, err := cmd.StdoutPipe()
			must(t, err)
			must(t, cmd.Start())

			var frames strings.Builder
			for lines := bufio.NewScanner(stdout); lines.Scan(); {
				frames.WriteString(lines.Text() + "\n")
				if strings.Contains(lines.Text(), "Echo: overtook") {
					wantContains(t, strings.Join(s.processes(), "\n"), "mcp-server-everything")
					must(t, cmd.Process.Signal(signal))
				}
			}
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != wantExit {
				t.Fatalf("got %v, want exit %d\n%s", err, wantExit, &frames)
			}
			wantContains(t, frames.String(), "Echo: overtook")
			if signal != syscall.SIGKILL {
				if last := (output{t: t, stdout: frames.String()}).stream().last(); last.Reason != "cancelled" {
					t.Errorf("the stream does not end as cancelled:\n%s", &frames)
				}
			}
			s.wantNoProcesses()
		})
	}
}
