package render

import (
	"context"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/itchyny/gojq"

	"fruxon/internal/exitcode"
)

// The limits of a --jq expression on one document.
const (
	queryTime   = 10 * time.Second
	queryMemory = 512 << 20
	// A large document may take more: this many times what the process held with it at the start.
	queryGrowth = 4
	watchEvery  = 5 * time.Millisecond
)

// Query is a --jq expression.
type Query struct {
	code    *gojq.Code
	runaway atomic.Pointer[exitcode.Error] // Once it has passed a limit, it is not run again.
}

// CompileQuery prepares a --jq expression. It can read no variable or file.
func CompileQuery(expression string) (*Query, error) {
	parsed, err := gojq.Parse(expression)
	if err == nil {
		var code *gojq.Code
		if code, err = gojq.Compile(parsed); err == nil {
			return &Query{code: code}, nil
		}
	}
	return nil, exitcode.New(exitcode.Validation, "invalid_flag_value", "--jq: %w.", err).
		WithHint("Pass a jq expression, such as --jq '.[].id'.")
}

// bounded returns what work does, or gives up on it at a limit. gojq has none of its own, and hears
// of a cancellation only between steps. One step can take for ever, so work is not waited for.
func (q *Query) bounded(ctx context.Context, work func(context.Context) ([]byte, error)) ([]byte, error) {
	if failure := q.runaway.Load(); failure != nil {
		return nil, failure
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	mostMemory := queryMemory + queryGrowth*memoryInUse()
	var output []byte
	ended := make(chan error, 1)
	go func() {
		ended <- exitcode.Catch(func() (err error) {
			output, err = work(ctx)
			return err
		})
	}()
	watch := time.NewTicker(watchEvery)
	defer watch.Stop()
	for began := time.Now(); ; {
		select {
		case err := <-ended:
			return output, err
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-watch.C:
		}
		if memoryInUse() > mostMemory {
			return nil, q.giveUp("took too much memory")
		}
		if time.Since(began) > queryTime {
			return nil, q.giveUp("ran for more than " + queryTime.String())
		}
	}
}

func (q *Query) giveUp(why string) error {
	failure := exitcode.New(exitcode.Validation, "jq_failed", "--jq was stopped, as it %s. It may recurse, loop or grow without end.", why).
		WithHint("Bound it, as with limit(N; EXPR). The command itself ran, so check what it did before you repeat it.")
	q.runaway.Store(failure)
	return failure
}

// memoryInUse counts stacks too, as encoding a deep value recurses.
func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() + samples[1].Value.Uint64()
}
