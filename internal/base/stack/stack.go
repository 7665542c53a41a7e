// Package stack spares a goroutine that will go deep, as into SQLite, the cost of getting there.
package stack

const room = 24 << 10

// Reserve grows the calling goroutine's stack at once. Left alone, Go doubles it several
// times, and each time reads the tables of every function that is on it.
func Reserve() { frame(false) }

//go:noinline
func frame(used bool) byte {
	if !used {
		return 0
	}
	var space [room]byte
	return first(space[:])
}

//go:noinline
func first(space []byte) byte { return space[0] }
