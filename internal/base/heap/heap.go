// Package heap spares a short command the collection of garbage that its exit will free anyway.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstPercent lets the heap reach 7 MB, in place of 4, which is enough for a short run.
const firstPercent = 175

// DelayFirstCollection changes nothing after that collection, nor if the user has set GOGC.
func DelayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(firstPercent)
	// Nothing points to this object, so the first collection runs its cleanup.
	runtime.AddCleanup(new(*int), restore, usual)
}

// restore leaves alone a setting that a command has chosen meanwhile.
func restore(usual int) {
	if chosen := debug.SetGCPercent(usual); chosen != firstPercent {
		debug.SetGCPercent(chosen)
	}
}
