// Package memories stores what agents remember.
package memories

import (
	"fruxon/internal/db"
)

// Store holds every workspace's memories.
type Store struct {
	DB *db.DB
}
