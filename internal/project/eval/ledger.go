package eval

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/filelock"
)

const (
	trialsSuffix     = ".ndjson"
	unfinishedFolder = "unfinished"
	keptEvals        = 50
)

// ledger keeps trials on disk, one to a line: those of an unfinished eval as each ends, and all of an eval at its end.
type ledger struct {
	folder  string
	name    string // The same for each command that asks for the same eval.
	log     *os.File
	release func()
}

func unkept(cause error) error {
	return exitcode.New(exitcode.Server, "trials_not_kept", "Cannot keep the eval's trials: %w.", cause).
		WithHint("Make room in $FRUXON_HOME, or let fruxon write there.")
}

func (l *ledger) unfinished() string {
	return filepath.Join(l.folder, unfinishedFolder, l.name+trialsSuffix)
}

// lock keeps a second command from paying for the same trials at the same time.
func (l *ledger) lock(ctx context.Context) (err error) {
	l.release, err = filelock.Lock{
		Path: filepath.Join(l.folder, unfinishedFolder, l.name+".lock"), Guards: "this same eval", Patience: time.Second,
		Code: exitcode.Conflict, Reason: "eval_running", Unusable: unkept,
	}.Take(ctx)
	return err
}

// open begins to log trials, after those of an unfinished eval unless fresh.
func (l *ledger) open(fresh bool) (err error) {
	flags := os.O_CREATE | os.O_WRONLY | os.O_APPEND
	if fresh {
		flags |= os.O_TRUNC
	}
	if l.log, err = os.OpenFile(l.unfinished(), flags, 0o600); err != nil {
		return unkept(err)
	}
	// A kill may have left half a line.
	if _, err := l.log.WriteString("\n"); err != nil {
		return unkept(err)
	}
	return nil
}

func (l *ledger) add(trial Trial) error {
	if _, err := l.log.Write(append(jsontext.Of(trial), '\n')); err != nil {
		return unkept(err)
	}
	return nil
}

func (l *ledger) close() {
	if l.log != nil {
		_ = l.log.Close() // Each write has been checked.
	}
	if l.release != nil {
		l.release()
	}
}

// readTrials gives each trial of a file. A line that is damaged is only a trial to run again.
func readTrials(path string, visit func(Trial)) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return unkept(err)
	}
	defer file.Close()
	for lines := bufio.NewReader(file); err == nil; {
		var line []byte
		var trial Trial
		line, err = lines.ReadBytes('\n')
		if json.Unmarshal(line, &trial) == nil {
			visit(trial)
		}
	}
	return nil
}

// ended lists the ids of the evals that have ended, the latest first.
func (l *ledger) ended() (ids []string) {
	entries, _ := os.ReadDir(l.folder) // With no folder there are none.
	for _, entry := range slices.Backward(entries) {
		if id, isTrials := strings.CutSuffix(entry.Name(), trialsSuffix); isTrials {
			ids = append(ids, id)
		}
	}
	return ids
}

func (l *ledger) pathOf(id string) string { return filepath.Join(l.folder, id+trialsSuffix) }

// save writes every trial under a new id, and forgets the oldest evals.
func (l *ledger) save(trials []Trial) (id string, err error) {
	id = time.Now().UTC().Format("20060102-150405.000-") + strings.ToLower(rand.Text()[:4])
	file, err := os.OpenFile(l.pathOf(id), os.O_CREATE|os.O_WRONLY|os.O_EXCL, 0o600)
	if err != nil {
		return "", unkept(err)
	}
	lines := bufio.NewWriter(file)
	for _, trial := range trials {
		_, _ = lines.Write(append(jsontext.Of(trial), '\n')) // Flush reports it.
	}
	if err := errors.Join(lines.Flush(), file.Close()); err != nil {
		return "", unkept(err)
	}
	ids := l.ended()
	for _, old := range ids[min(len(ids), keptEvals):] {
		_ = os.Remove(l.pathOf(old)) // The next eval tries again.
	}
	return id, nil
}

// finish makes the next command begin anew.
func (l *ledger) finish() error {
	if err := errors.Join(l.log.Close(), os.Remove(l.unfinished())); err != nil {
		return unkept(err)
	}
	return nil
}
