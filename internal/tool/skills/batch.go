package skills

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/filelock"
)

const lockPatience = 30 * time.Second

// Batch changes the library all at once or not at all. Only one is open at a time on a machine.
type Batch struct {
	library Library
	unlock  func()
	moves   []move
}

type move struct{ from, to string }

// Begin waits its turn. Close must follow.
func (l Library) Begin(ctx context.Context) (*Batch, error) {
	unlock, err := filelock.Lock{
		Path: filepath.Join(l.folder(), ".lock"), Guards: "the skills in " + l.folder(), Patience: lockPatience, Code: exitcode.Conflict, Reason: "install_busy", Unusable: l.inaccessible,
	}.Take(ctx)
	if err != nil {
		return nil, err
	}
	b := &Batch{library: l, unlock: unlock}
	// A process that was killed may have left its own.
	if err := errors.Join(os.RemoveAll(b.staging()), os.Mkdir(b.staging(), 0o700)); err != nil {
		b.Close()
		return nil, l.inaccessible(err)
	}
	return b, nil
}

func (b *Batch) staging() string { return filepath.Join(b.library.folder(), ".staging") }

// stage returns where to build what Commit will move to a place.
func (b *Batch) stage(place string) string {
	staged := filepath.Join(b.staging(), strconv.Itoa(len(b.moves)))
	b.moves = append(b.moves, move{staged, place})
	return staged
}

// AddSkill stages a skill, in place of any of its name.
func (b *Batch) AddSkill(skill Skill, files Files) error {
	staged := b.stage(filepath.Join(b.library.folder(), skill.Name))
	skill.Folder = "" // The state folder may move.
	err := files.Write(filepath.Join(staged, contentFolder))
	if err == nil {
		err = os.WriteFile(filepath.Join(staged, recordFile), jsontext.Of(record{recordVersion, skill}), 0o600)
	}
	if err != nil {
		return b.library.inaccessible(err)
	}
	return nil
}

// AddFile stages a file that arrives with the skills, elsewhere in the state folder.
func (b *Batch) AddFile(path string, data []byte) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(b.stage(path), data, 0o600)); err != nil {
		return b.library.inaccessible(err)
	}
	return nil
}

// Commit moves everything into place or, if a move fails, back.
func (b *Batch) Commit() error {
	var made []move
	rename := func(from, to string) error {
		err := os.Rename(from, to)
		if err == nil {
			made = append(made, move{from, to})
		}
		return err
	}
	for _, m := range b.moves {
		err := rename(m.to, m.from+".old")
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			err = rename(m.from, m.to)
		}
		if err != nil {
			for _, done := range slices.Backward(made) {
				err = errors.Join(err, os.Rename(done.to, done.from))
			}
			return b.library.inaccessible(err)
		}
	}
	return nil
}

// Close drops what was not committed, and what was replaced.
func (b *Batch) Close() {
	_ = os.RemoveAll(b.staging()) // The next batch tries again.
	b.unlock()
}

// Remove deletes a skill, damaged or not.
func (l Library) Remove(ctx context.Context, name string) error {
	batch, err := l.Begin(ctx)
	if err != nil {
		return err
	}
	defer batch.Close()
	if _, err := l.Get(name); exitcode.HasReason(err, ReasonNoSkill) {
		return err
	}
	if err := os.Rename(filepath.Join(l.folder(), name), filepath.Join(batch.staging(), name)); err != nil {
		return l.inaccessible(err)
	}
	return nil
}
