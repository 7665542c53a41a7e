//go:build darwin || (linux && (amd64 || arm64))

package confine

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// lowerLimits lowers the hard limits too, so that the tool cannot raise them again.
func lowerLimits(limits map[int]uint64) error {
	for resource, most := range limits {
		var limit unix.Rlimit
		err := unix.Getrlimit(resource, &limit)
		if err == nil {
			err = unix.Setrlimit(resource, &unix.Rlimit{Cur: min(limit.Cur, most), Max: min(limit.Max, most)})
		}
		if err != nil {
			return fmt.Errorf("setting resource limit %d: %w", resource, err)
		}
	}
	return nil
}
