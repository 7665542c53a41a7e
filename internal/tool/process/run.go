package process

import (
	"context"
	"errors"
)

// Run gives the child an empty stdin and waits for it, or stops it when ctx
// ends. It fails unless the child exits with 0.
func Run(ctx context.Context, spec Spec) error {
	p, err := Start(spec)
	if err != nil {
		return err
	}
	return p.Finish(ctx, nil)
}

// Finish gives the child all its input and waits for it, or stops it when ctx ends.
// It fails unless the child exits with 0. When it returns, the child's outputs are closed.
func (p *Process) Finish(ctx context.Context, input []byte) error {
	defer p.Stop()
	go func() {
		_, _ = p.Write(input) // A child need not read it.
		closeAll(p.stdin)
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-p.exited:
	}
	if !p.command.ProcessState.Success() {
		return errors.New(p.ExitStatus())
	}
	return nil
}

// Signalled reports whether the child has ended with no exit code of its own.
func (p *Process) Signalled() bool {
	select {
	case <-p.exited:
		return !p.command.ProcessState.Exited()
	default:
		return false
	}
}
