// Package evaluations stores datasets, metrics, and the evaluations that use them.
package evaluations

import "fruxon/internal/db"

// Store holds every workspace's.
type Store struct{ DB *db.DB }
