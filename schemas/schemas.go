// Package schemas holds the JSON Schemas of what fruxon reads and prints. They
// are generated from the Go types by `make schemas`.
package schemas

import "embed"

// Files holds each schema by its path in this folder.
//
//go:embed *.json input output
var Files embed.FS
