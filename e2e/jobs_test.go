//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// patience only bounds a test that is going to fail.
const patience = 30 * time.Second

type job struct {
	line    []string
	process *exec.Cmd
	ended   chan error // Closed once it has given the result.
}

// inherited are the variables that a job gets from its script, beside the fixed ones.
var inherited = []string{"GATEWAY_KEY", "STORE_ADDRESS", "PATH", "FRUXON_PYTHON", "FRUXON_HOME", "FRUXON_WORKSPACE", "FRUXON_BASE_URL", "FRUXON_TOKEN", "FRUXON_DATABASE_URL", "OPENAI_BASE_URL", "OPENAI_API_KEY", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"}

func startJob(ts *testscript.TestScript, s *script, args []string) {
	name := args[0]
	// The shell finds the program on the script's PATH, and then becomes it.
	j := &job{line: args[1:], process: exec.Command("sh", append([]string{"-c", `exec "$@"`, "sh"}, args[1:]...)...), ended: make(chan error, 1)}
	j.process.Dir, j.process.Env = ts.MkAbs("."), environment(ts.Getenv("WORK"))
	for _, variable := range slices.Concat(inherited, spanVariables) {
		j.process.Env = append(j.process.Env, variable+"="+ts.Getenv(variable))
	}
	create := func(suffix string) *os.File {
		file, err := os.Create(ts.MkAbs(name + suffix))
		ts.Check(err)
		ts.Defer(func() { file.Close() })
		return file
	}
	j.process.Stdout, j.process.Stderr = create(".out"), create(".err")
	// Drivers leave stdin open, and nothing may wait for it.
	_, err := j.process.StdinPipe()
	ts.Check(err)
	ts.Check(j.process.Start())
	go func() {
		j.ended <- j.process.Wait()
		close(j.ended)
	}()
	ts.Defer(func() { _ = j.process.Process.Kill() })
	s.jobs[name] = j
}

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting until %s", what)
		}
	}
}

func waitUntil(ts *testscript.TestScript, s *script, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[1])
	var content []byte
	eventually(ts, args[0]+" matches "+args[1], func() bool {
		content, _ = os.ReadFile(ts.MkAbs(args[0])) // It may not be there yet.
		return pattern.Match(content)
	})
	whole := string(content)[:strings.LastIndexByte(string(content), '\n')+1]
	s.streams = strings.HasPrefix(whole, `{"type":`)
	fmt.Fprint(ts.Stdout(), whole)
}

func signalJob(ts *testscript.TestScript, s *script, args []string) {
	signals := map[string]os.Signal{"INT": syscall.SIGINT, "TERM": syscall.SIGTERM, "KILL": syscall.SIGKILL}
	ts.Check(s.jobs[args[0]].process.Process.Signal(signals[args[1]]))
}

func finishJob(ts *testscript.TestScript, s *script, args []string) {
	j := s.jobs[args[0]]
	select {
	case err := <-j.ended:
		stdout, stderr := ts.ReadFile(j.process.Stdout.(*os.File).Name()), ts.ReadFile(j.process.Stderr.(*os.File).Name())
		fmt.Fprint(ts.Stdout(), stdout)
		fmt.Fprint(ts.Stderr(), stderr)
		s.judge(ts, j.line, args[1], exitOf(ts, err), stdout, stderr)
	case <-time.After(patience):
		ts.Fatalf("%s did not end", args[0])
	}
}

func expectGone(ts *testscript.TestScript, _ *script, args []string) {
	ids := strings.Fields(ts.ReadFile(args[0]))
	if len(ids) == 0 {
		ts.Fatalf("%s names no process", args[0])
	}
	for _, id := range ids {
		pid, err := strconv.Atoi(id)
		ts.Check(err)
		eventually(ts, "process "+id+" is gone", func() bool {
			// In a container with no init, nobody reaps an orphan that has died.
			stat, _ := os.ReadFile("/proc/" + id + "/stat")
			return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}
