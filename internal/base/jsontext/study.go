package jsontext

import (
	"runtime"
	"sync"

	"fruxon/internal/base/stack"
)

// Study returns a function that has encoding/json learn the types of some values, once and in
// the background. It would otherwise learn each on first use, which is a tenth of a short command.
// The values, such as nil pointers, come in the order of their use.
func Study(values ...any) (begin func()) {
	return sync.OnceFunc(func() {
		if runtime.GOMAXPROCS(0) == 1 {
			return // With no idle core, a type that goes unused would be a loss.
		}
		go func() {
			stack.Reserve()
			for _, value := range values {
				_, _ = Marshal(value)
			}
		}()
	})
}
