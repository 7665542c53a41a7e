package runs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"fruxon/internal/machine/workspace"
)

// Owner is this process as a holder of leases. It keeps a file locked for as
// long as it lives, so others on the machine know at once when it has died; a
// process id could be reused, or belong to another container.
type Owner struct {
	id, folder       string
	lock             *flock.Flock
	register         func() error
	machine          func() string
	followers        followers
	dropped          sync.Map // By lease, why a run that is over is still stored as in progress.
	writing, reading turns
}

// NewOwner touches folder only when the first run starts.
func NewOwner(folder string) *Owner {
	o := &Owner{id: uuid.NewString(), folder: folder, writing: make(turns, writers), reading: make(turns, readers)}
	o.lock = flock.New(filepath.Join(folder, o.id))
	o.register = sync.OnceValue(func() error {
		err := os.MkdirAll(folder, 0o700)
		if err == nil {
			err = o.lock.Lock()
		}
		if err != nil {
			return workspace.Unwritable(folder, err)
		}
		return nil
	})
	o.machine = sync.OnceValue(func() string {
		host, _ := os.Hostname() // Without one, the folder alone tells machines apart.
		return host + ":" + folder
	})
	return o
}

// Close gives up every lease that is still held.
func (o *Owner) Close() {
	if o.lock.Locked() {
		o.lock.Close()
		os.Remove(o.lock.Path())
	}
}

// living returns an id whose runs need no check: this process's own, while it holds leases.
func (o *Owner) living() string {
	if o.lock.Locked() {
		return o.id
	}
	return "none"
}

func (o *Owner) lives(id string) bool {
	probe := flock.New(filepath.Join(o.folder, id), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	if free {
		probe.Close()
		os.Remove(probe.Path())
	}
	return !free && !errors.Is(err, fs.ErrNotExist)
}
