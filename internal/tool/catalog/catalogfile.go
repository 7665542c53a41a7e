package catalog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/filelock"
	"fruxon/internal/tool/source"
	"fruxon/internal/tool/toolfile"
)

const (
	// formatVersion rises with every new field, so that an older program
	// refuses a catalog that it would otherwise rewrite without them.
	formatVersion = 4
	// formatWithoutReuse is written while no tool is reused, so that older programs can still read the file.
	formatWithoutReuse = 3
	// lockPatience outlasts a holder that is waiting for the keychain.
	lockPatience = 30 * time.Second
)

type catalogDocument struct {
	Version int         `json:"version"`
	Tools   definitions `json:"tools"`
}

// catalogFile is tools.json. It is only ever replaced whole, so reading needs no lock.
type catalogFile struct {
	home string
}

func (f catalogFile) path() string {
	return filepath.Join(f.home, "tools.json")
}

func (f catalogFile) read() (definitions, error) {
	data, err := os.ReadFile(f.path())
	if errors.Is(err, fs.ErrNotExist) {
		return definitions{}, nil
	} else if err != nil {
		return nil, f.inaccessible(err)
	}
	var document catalogDocument
	err = jsontext.DecodeStored(data, &document)
	if document.Version > formatVersion {
		return nil, exitcode.New(exitcode.Validation, "catalog_too_new", "The tool catalog %s has format %d, and this fruxon reads up to format %d.", f.path(), document.Version, formatVersion).
			WithHint("Upgrade fruxon. The file was left as it is.")
	}
	if err != nil {
		return nil, f.corrupt(err)
	}
	if err := document.check(); err != nil {
		return nil, f.corrupt(err)
	}
	return document.Tools, nil
}

// check holds a hand-edited file to the rules of Define.
func (d catalogDocument) check() error {
	if d.Version < 1 {
		return errors.New("it has no version")
	}
	for at, tool := range d.Tools {
		if err := checkToolName(tool.Name); err != nil {
			return err
		}
		if d.Tools.index(tool) != at {
			return fmt.Errorf("%s is defined twice", tool.Name)
		}
		if err := tool.checkOrigin(); err != nil {
			return fmt.Errorf("%s %w", tool.Name, err)
		}
		for _, variable := range tool.Env {
			if err := checkVariableName(variable.Name); err != nil {
				return fmt.Errorf("%s: %w", tool.Name, err)
			}
		}
	}
	return nil
}

func (d Definition) checkOrigin() error {
	switch {
	case d.File != nil && slices.ContainsFunc(d.File.Functions, func(f toolfile.Function) bool { return len(f.Run) == 0 }):
		return errors.New("has a function with no command")
	case len(d.Scripts()) > 0:
		return nil
	case d.URL == "" && d.Stdio.Program == "":
		return errors.New("has no command")
	case d.URL == "":
		return nil
	case d.Stdio.Program != "":
		return errors.New("has both a command and an address")
	}
	if spec, err := source.ParseStored(strings.TrimSpace(d.URL)); err != nil || spec.URL == "" {
		return errors.New("has an address that is not allowed")
	}
	return nil
}

// update writes what change returns, unless it fails. Other processes wait their turn.
func (f catalogFile) update(ctx context.Context, change func(definitions) (definitions, error)) error {
	return f.updateWith(ctx, change, func() error { return nil })
}

// updateWith also takes a step that cannot be undone, once the disk has had room for the change.
func (f catalogFile) updateWith(ctx context.Context, change func(definitions) (definitions, error), step func() error) error {
	unlock, err := f.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	all, err := f.read()
	if err != nil {
		return err
	}
	if all, err = change(all); err != nil {
		return err
	}
	slices.SortStableFunc(all, func(a, b Definition) int { return strings.Compare(a.Name, b.Name) })
	version := formatWithoutReuse
	if slices.ContainsFunc(all, func(tool Definition) bool { return tool.Reuse }) {
		version = formatVersion
	}
	data, err := json.MarshalIndent(catalogDocument{Version: version, Tools: all}, "", "  ")
	staged := f.path() + ".new"
	if err == nil {
		err = atomic.WriteFile(staged, bytes.NewReader(append(data, '\n')))
	}
	if err != nil {
		return f.inaccessible(err)
	}
	defer os.Remove(staged)
	if err := step(); err != nil {
		return err
	}
	if err := atomic.ReplaceFile(staged, f.path()); err != nil {
		return f.inaccessible(err)
	}
	return nil
}

func (f catalogFile) lock(ctx context.Context) (unlock func(), err error) {
	return filelock.Lock{
		Path: f.path() + ".lock", Guards: "the tool catalog " + f.path(), Patience: lockPatience, Code: exitcode.Conflict, Reason: "catalog_busy", Unusable: f.inaccessible,
	}.Take(ctx)
}

func (f catalogFile) corrupt(cause error) error {
	return exitcode.New(exitcode.Validation, "catalog_corrupt", "The tool catalog %s is damaged: %w", f.path(), cause).
		WithHint("Repair the file, or move it away and add the tools again. It was left as it is.")
}

func (f catalogFile) inaccessible(cause error) error {
	return exitcode.New(exitcode.Generic, "catalog_inaccessible", "Cannot use the tool catalog %s: %w", f.path(), cause).
		WithHint("Check the folder's permissions and free space, or set FRUXON_HOME to another folder.")
}
