package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"fruxon/internal/server/store/db"
)

const sessionAgent = `id: desk
parametersMetadata: [{name: q}]
definition:
  systemPrompt: {template: %q}
  mcpServers: [kit]
  userPrompt: {template: "{{q}}"}
  provider: {providerId: scripted, script: [{text: "Your order has shipped, and should arrive on Tuesday."}]}
`

// longSession passes if a session's 500th turn takes at most twice as long as its 50th, and stores no more.
func longSession(w *workspace, name string, rounds int) error {
	// The ideal is 1. The rest allows for numbers that have gained a digit.
	const storageTarget = 1.01
	w.setUp("init")
	// Each run's journal holds the system prompt and the function list, so they are of a usual size.
	w.setUp("tools", "add", "kit", "--command", w.build("./interop/testdata/testserver"), "--args", "--extra,25")
	w.write("desk.agent.yaml", fmt.Sprintf(sessionAgent, strings.Repeat("Be kind to the customer. ", 160)))
	w.setUp("apply", "desk.agent.yaml")
	turn := w.fruxon("agents", "draft", "run", "desk", "--session", "long", "-p", "q=Where is my order?").printing("Tuesday")
	var timed [2]invocation
	var stored [2]float64
	taken := 0
	for side, number := range []int{50, 500} {
		for ; taken < number-1; taken++ {
			w.once(turn)
		}
		timed[side] = w.fromHere(turn, fmt.Sprint("turn-", number))
		before := w.storedBytes()
		w.once(turn)
		stored[side], taken = w.storedBytes()-before, taken+1
	}
	if w.err != nil {
		return w.err
	}
	costs, err := medians(timed, warmUps, rounds)
	if err != nil {
		return err
	}
	return errors.Join(
		row(name, milliseconds(costs[1].time), milliseconds(costs[0].time), 2),
		row(name+" bytes", stored[1], stored[0], storageTarget),
	)
}

// fromHere gives a command a home of its own, whose database is put back, untimed, to what the workspace's is now.
func (w *workspace) fromHere(step invocation, name string) invocation {
	home, database := filepath.Join(w.dir, name), w.read("fruxon/local.db")
	w.err = errors.Join(w.err, os.CopyFS(home, os.DirFS(filepath.Join(w.dir, "fruxon"))))
	step.check = func(string) error {
		file, err := os.OpenFile(filepath.Join(home, "local.db"), os.O_WRONLY|os.O_TRUNC, 0)
		if err != nil {
			return err
		}
		_, err = file.WriteString(database)
		return errors.Join(err, file.Sync(), file.Close()) // Or the next turn's own sync would pay for the copy.
	}
	return step.with("FRUXON_HOME=" + home)
}

// storedBytes adds up the rows of every table and index, as the file grows only by whole pages.
func (w *workspace) storedBytes() (total float64) {
	ctx := context.Background()
	store, err := db.OpenSQLite(ctx, filepath.Join(w.dir, "fruxon", "local.db"))
	if err == nil {
		err = errors.Join(store.QueryRowContext(ctx, "SELECT SUM(payload) FROM dbstat").Scan(&total), store.Close())
	}
	w.err = errors.Join(w.err, err)
	return total
}
