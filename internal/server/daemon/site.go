package daemon

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/lazy"
	"fruxon/internal/cli/serve"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/workspace"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/keys"
)

// openLimit covers connecting, and waiting for another replica's migration.
const openLimit = 30 * time.Second

// site is an open database, and how its workspaces are named.
type site struct {
	*db.DB
	name     string
	local    bool // The rows of local go by name.
	postgres bool
}

// connectionString matches what is meant as an address, which may hold a password and must not become a file's name.
var connectionString = lazy.Regexp(`://|(^|\s)(host|user|password|dbname)=`)

// openSite also notices a database that an earlier version filled with several workspaces.
func openSite(ctx context.Context, where serve.Site) (site, error) {
	s, err := connect(ctx, where)
	if err != nil {
		return s, err
	}
	if err := s.allowances().EnforceIfShared(ctx); err != nil {
		s.Close()
		return s, err
	}
	return s, nil
}

func connect(ctx context.Context, where serve.Site) (s site, err error) {
	ctx, cancel := context.WithTimeout(ctx, openLimit)
	defer cancel()
	s = site{name: where.Name, postgres: strings.HasPrefix(where.Database, "postgres://") || strings.HasPrefix(where.Database, "postgresql://")}
	if !s.postgres && connectionString().MatchString(where.Database) {
		return s, exitcode.New(exitcode.Validation, "invalid_database_url", "The database is neither a postgres:// address nor a file.").
			WithHint("Write it as postgres://user@host/name, or as the path of a SQLite file.")
	}
	if err := workspace.MakeHome(where.Home); err != nil {
		return s, err
	}
	if s.postgres {
		if s.DB, err = db.OpenPostgres(ctx, where.Database); err != nil && !errors.As(err, new(*exitcode.Error)) && !errors.Is(err, context.Canceled) {
			err = exitcode.New(exitcode.Network, "database_unreachable", "Cannot open the database: %w.", err).WithHint("Check its address, its password and that it is running.")
		}
		return s, err
	}
	path := workspace.DatabasePath(where.Home)
	if s.local = where.Database == "" || sameFile(path, where.Database); !s.local {
		if path, err = filepath.Abs(where.Database); err != nil {
			return s, err
		}
	}
	s.DB, err = db.OpenSQLite(ctx, path)
	if err != nil && !s.local {
		err = exitcode.From(err).WithHint("Check that %s is a SQLite file, or a new name, in a folder that you can write.", path)
	}
	return s, err
}

func sameFile(path, other string) bool {
	first, err := os.Stat(path)
	second, otherErr := os.Stat(other)
	absolute, _ := filepath.Abs(other) // Neither may exist yet.
	return path == absolute || err == nil && otherErr == nil && os.SameFile(first, second)
}

// nameOf gives the name under which a stored workspace is served.
func (s site) nameOf(stored string) string {
	if s.local && stored == workspace.Local {
		return s.name
	}
	return stored
}

// storedAs is the reverse of nameOf. It gives "" for a name that is not served.
func (s site) storedAs(name string) string {
	switch {
	case s.local && name == s.name:
		return workspace.Local
	case s.nameOf(name) != name:
		return ""
	}
	return name
}

func (s site) keys() keys.Store { return keys.Store{DB: s.DB} }

func (s site) hasKeys(ctx context.Context) (bool, error) {
	found, err := s.keys().List(ctx, api.Principal{Workspace: s.storedAs(s.name), Admin: true}, api.None{})
	return len(found) > 0, err
}

// Bootstrap makes an admin key of a workspace that has no keys, or of any with force.
func (Host) Bootstrap(ctx context.Context, where serve.Site, user string, force bool) (serve.FirstKey, error) {
	store, err := openSite(ctx, where)
	if err != nil {
		return serve.FirstKey{}, err
	}
	defer store.Close()
	opened, err := store.hasKeys(ctx)
	if err != nil {
		return serve.FirstKey{}, err
	}
	if opened && !force {
		return serve.FirstKey{}, exitcode.New(exitcode.Conflict, "already_bootstrapped", "The workspace %s has keys already.", where.Name).
			WithHint("An admin makes more with fruxon keys create. If every admin key is lost, pass --force.")
	}
	key, err := store.keys().Bootstrap(ctx, store.storedAs(where.Name), user)
	if err != nil {
		return serve.FirstKey{}, err
	}
	// No one has the key yet, and a workspace that has just been made has nothing to keep.
	err = store.allowances().EnforceIfShared(ctx, store.storedAs(where.Name))
	return serve.FirstKey{Workspace: where.Name, ID: key.ID, User: user, Token: key.Token}, err
}
