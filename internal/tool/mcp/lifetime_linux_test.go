package mcp

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fruxon/internal/tool/catalog"
)

func TestNothingOutlivesClose(t *testing.T) {
	for _, flags := range []string{"--fork", "--fork --stubborn", "--fork --detach"} {
		t.Run(flags, func(t *testing.T) {
			pids := filepath.Join(t.TempDir(), "pids")
			newFixture(t).serve(append(strings.Fields(flags), "--pids", pids)...).Close()
			wantGone(t, pids)
		})
	}
}

func TestNothingOutlivesAFailedStart(t *testing.T) {
	f := newFixture(t)
	pids := filepath.Join(t.TempDir(), "pids")
	f.add(catalog.Proposal{Name: "t", Args: []string{"--fork", "--die", "--pids", pids}})
	Start(t.Context(), f.Catalog, []string{"t"})
	wantGone(t, pids)
}

func TestNothingOutlivesAKilledHost(t *testing.T) {
	f := newFixture(t)
	pids := filepath.Join(t.TempDir(), "pids")
	f.add(catalog.Proposal{Name: "t", Args: []string{"--fork", "--stubborn", "--pids", pids}})
	host := exec.CommandContext(t.Context(), program(t, "host"), f.Home())
	stdout, err := host.StdoutPipe()
	must(t, err)
	must(t, host.Start())
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	wantParts(t, line, "missing: 0")
	must(t, host.Process.Kill())
	_ = host.Wait()
	wantGone(t, pids)
}

func TestCloseEndsACallThatCannotBeWritten(t *testing.T) {
	f := newFixture(t)
	t.Setenv(callTimeoutVariable, "300ms")
	const stopsReading = `read l; echo '{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2024-11-05"}}'
		read l; read l; echo '{"jsonrpc":"2.0","id":2,"result":{"tools":[{"name":"f"}]}}'; sleep 60`
	f.add(catalog.Proposal{Name: "t", Program: "sh", Args: []string{"-c", stopsReading}})
	set := f.start("t")
	began := time.Now()
	wantParts(t, f.call(set, "f", `{"text":"`+strings.Repeat("x", 1<<20)+`"}`).Text, "no answer within")
	set.Close()
	if took := time.Since(began); took > 20*time.Second {
		t.Errorf("took %s", took)
	}
}

// wantGone counts a zombie as gone: reaping an orphan is init's job.
func wantGone(t *testing.T, pidFile string) {
	t.Helper()
	pids := strings.Fields(readFile(t, pidFile))
	if len(pids) != 2 {
		t.Fatalf("want a child and a grandchild, got %v", pids)
	}
	deadline := time.Now().Add(5 * time.Second)
	for _, pid := range pids {
		for {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			if err != nil || strings.Contains(string(stat), ") Z ") {
				break
			}
			if time.Now().After(deadline) {
				t.Fatalf("still running: %s", stat)
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
}
