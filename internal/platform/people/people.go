// Package people stores participants, their places on agents' rosters, and the routes to them.
package people

import (
	"fruxon/internal/db"
	"fruxon/internal/keychain"
)

// Store holds every workspace's people.
type Store struct {
	DB      *db.DB
	Secrets *keychain.Keychain
}
