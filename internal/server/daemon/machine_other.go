//go:build !linux && !darwin

package daemon

// machineLimits assumes a modest machine. Windows has no limit on open files that a server would reach.
func machineLimits() (files, memory uint64) { return 1 << 20, 8 << 30 }
