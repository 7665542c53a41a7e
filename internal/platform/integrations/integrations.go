// Package integrations stores HTTP API tools and their configs.
package integrations

import (
	"fruxon/internal/db"
	"fruxon/internal/keychain"
)

// Store holds every workspace's integrations.
type Store struct {
	DB      *db.DB
	Secrets *keychain.Keychain
}
