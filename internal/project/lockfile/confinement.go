package lockfile

import (
	"path/filepath"
	"slices"
)

// Confinement is what a confined tool may reach. Its paths start at the project's root, and are written with slashes.
type Confinement struct {
	Read    []string `json:"read,omitempty"`
	Write   []string `json:"write,omitempty"`
	Network bool     `json:"network,omitempty"`
}

func (c *Confinement) pathOutside() (path string, found bool) {
	if c == nil {
		return "", false
	}
	for _, path := range slices.Concat(c.Read, c.Write) {
		if !filepath.IsLocal(filepath.FromSlash(path)) {
			return path, true
		}
	}
	return "", false
}
