package wire

import (
	"context"
	"fmt"
	"io"
	"time"
)

const (
	errorBodyWait = 5 * time.Second
	// drainWait is worth spending on a finished stream to keep its connection.
	drainWait = 50 * time.Millisecond
)

// body is a response under Limits.
type body struct {
	caller   context.Context
	ctx      context.Context
	cancel   context.CancelCauseFunc
	silence  *time.Timer
	total    *time.Timer
	patience time.Duration
	source   io.ReadCloser
	// modelTurn tells a request that may wait for minutes from a short look-up.
	modelTurn bool
}

// watch starts the clocks of a request.
func watch(caller context.Context, limits Limits) *body {
	b := &body{caller: caller, patience: limits.Idle}
	b.ctx, b.cancel = context.WithCancelCause(caller)
	b.silence = b.giveUpAfter(limits.FirstByte, "did not answer within")
	b.total = b.giveUpAfter(limits.Total, "did not finish within")
	return b
}

func (b *body) giveUpAfter(limit time.Duration, fault string) *time.Timer {
	return time.AfterFunc(limit, func() { b.cancel(fmt.Errorf("%s %s", fault, limit)) })
}

func (b *body) begin(source io.ReadCloser) {
	b.silence.Stop()
	b.source, b.silence = source, b.giveUpAfter(b.patience, "sent nothing for")
}

// Read counts only the time spent waiting, so a slow consumer is not taken for
// a silent server.
func (b *body) Read(into []byte) (int, error) {
	b.silence.Reset(b.patience)
	defer b.silence.Stop()
	return b.source.Read(into)
}

func (b *body) drain() {
	b.total.Reset(drainWait)
	_, _ = io.Copy(io.Discard, b.source) // A failure costs only the connection.
}

func (b *body) close() {
	b.silence.Stop()
	b.total.Stop()
	if b.source != nil {
		b.source.Close()
	}
	b.cancel(nil)
}
