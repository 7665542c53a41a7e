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
	defer p.Stop()
	closeAll(p.stdin)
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
