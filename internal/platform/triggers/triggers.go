// Package triggers stores what starts agents besides a person.
package triggers

import (
	"fruxon/internal/db"
)

// Store holds every workspace's triggers.
type Store struct {
	DB *db.DB
}
