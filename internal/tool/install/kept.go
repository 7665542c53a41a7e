package install

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fruxon/internal/base/jsontext"
)

// Kept is the files that a tool made or changed in its installation, moved out before that was deleted.
type Kept struct {
	From, To string
	Files    []string // Relative to both.
}

// stamp tells whether a file is still as it was installed. The finished marker holds one for each file.
type stamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
}

// stampsOf leaves out Python's bytecode, which any start makes again.
func stampsOf(folder string) (map[string]stamp, error) {
	stamps := map[string]stamp{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == finishedMarker || filepath.Base(filepath.Dir(path)) == "__pycache__" {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			stamps[path] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
		return err
	})
	return stamps, err
}

func markFinished(folder string) error {
	stamps, err := stampsOf(folder)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, finishedMarker), jsontext.Of(stamps), 0o600)
}

// madeFiles lists what has appeared or changed since the installation was finished.
func madeFiles(folder string) (made []string, _ error) {
	marker := filepath.Join(folder, finishedMarker)
	finished, err := os.Stat(marker)
	if os.IsNotExist(err) {
		return nil, nil // No tool has run from it.
	} else if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(marker)
	if err != nil {
		return nil, err
	}
	var installed map[string]stamp
	listed := json.Unmarshal(data, &installed) == nil // An earlier release's marker is empty, so its time must do.
	present, err := stampsOf(folder)
	for path, now := range present {
		if listed && now != installed[path] || !listed && now.Modified > finished.ModTime().UnixNano() {
			made = append(made, path)
		}
	}
	return made, err
}

// keepMadeFiles moves them to a new folder under kept/. They do not go into the next
// version, where a program that the old one had downloaded would pass for the new one's.
func (i Installer) keepMadeFiles(folder string) error {
	made, err := madeFiles(folder)
	if err != nil || made == nil {
		return err
	}
	shelf := filepath.Join(i.Catalog.Home(), "kept")
	if err := os.MkdirAll(shelf, 0o700); err != nil {
		return err
	}
	kept := Kept{From: folder}
	if kept.To, err = os.MkdirTemp(shelf, filepath.Base(folder)+"-"+time.Now().Format("20060102")+"-"); err != nil {
		return err
	}
	slices.Sort(made)
	for _, path := range made {
		if err = move(filepath.Join(folder, path), filepath.Join(kept.To, path)); err != nil {
			break
		}
		kept.Files = append(kept.Files, path)
	}
	if i.OnKept != nil && kept.Files != nil {
		i.OnKept(kept)
	}
	return err
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.Rename(from, to)
}
