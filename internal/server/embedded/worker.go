package embedded

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/runs"
)

const (
	workerArgument = "__worker"
	// adopted is what a worker prints once the run is its own. Anything else is why not.
	adopted = "adopted"
	// adoptionLimit outlasts a wait for the database's lock.
	adoptionLimit = 20 * time.Second
)

// spawnWorker hands a run to a copy of this program, which ends with the run.
func spawnWorker(ctx context.Context, home string, ticket runs.Ticket) error {
	failed := func(cause any) error {
		return exitcode.New(exitcode.Generic, "detach_failed", "Cannot start a worker for the run: %v", cause).WithHint("Run it without --detach.")
	}
	self, err := os.Executable()
	if err != nil {
		return failed(err)
	}
	// It shares no stream with us, or a driver would wait for it as for us.
	worker := exec.Command(self, workerArgument, home, string(jsontext.Of(ticket)))
	worker.SysProcAttr = ownSession()
	answer, err := worker.StdoutPipe()
	if err == nil {
		err = worker.Start()
	}
	if err != nil {
		return failed(err)
	}
	limited, cancel := context.WithTimeout(ctx, adoptionLimit)
	defer cancel()
	spare := context.AfterFunc(limited, func() { _ = worker.Process.Kill() })
	said, _ := io.ReadAll(answer) // What was read decides.
	if !spare() || string(said) != adopted {
		return failed(fmt.Sprintf("%s (%v)", said, worker.Wait()))
	}
	return worker.Process.Release()
}

// RunWorker runs one run if this process was started for that, and reports whether it was.
func RunWorker(ctx context.Context, args []string, getenv func(string) string) (handled bool) {
	var ticket runs.Ticket
	if len(args) != 3 || args[0] != workerArgument || json.Unmarshal([]byte(args[2]), &ticket) != nil {
		return false
	}
	app, closeAll, err := openApp(ctx, args[1], getenv, nil)
	if err != nil {
		fmt.Print(err)
		return true
	}
	defer closeAll()
	work, err := app.Runner.Adopt(ctx, ticket)
	if err != nil {
		fmt.Print(err)
		return true
	}
	fmt.Print(adopted)
	os.Stdout.Close()
	work(ctx)
	return true
}
