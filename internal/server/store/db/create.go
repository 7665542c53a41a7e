package db

import (
	"errors"
	"io/fs"
	"os"
)

// createFile makes the empty file that SQLite takes for a new database. SQLite
// would take one that has lost its content for new too, and delete its log, so
// a marker stands beside a new one until done is called.
func createFile(path string) (done func(), err error) {
	marker := path + "-new"
	done = func() {
		if !isEmpty(path) {
			_ = os.Remove(marker) // Another process may have.
		}
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if err := os.WriteFile(marker, nil, 0o600); err != nil {
			return nil, unwritable(err)
		}
		// SQLite would make the file readable by all, and gives its logs the same mode.
		if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			file.Close()
		}
	case err != nil:
		return nil, unwritable(err)
	case info.Size() > 0:
		return func() {}, nil
	default:
		// Its creator may have finished since the first look.
		if _, err := os.Stat(marker); err != nil && isEmpty(path) {
			return nil, corrupt(errors.New(path + " is empty"))
		}
	}
	return done, nil
}

func isEmpty(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == 0
}
