package spans

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"strings"
	"sync"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/base/otlp"
	"fruxon/internal/base/redact"
	"fruxon/internal/base/tracecontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/server/runner/saved"
)

// Run is a run that this process has just taken.
type Run struct {
	saved.Run
	Record    api.Record
	Workspace string
	// Resumed says that an earlier stretch has been.
	Resumed bool
	Began   int64
}

// Stretch is a run from its start or resumption to its next pause or end, and is one invoke_agent span.
// It tells only of the entries that it stored itself, so no span is sent twice.
type Stretch struct {
	exporter *otlp.Exporter
	run      Run
	masker   *redact.Masker
	own      tracecontext.Parent // Its span, as the parent of the others.
	above    [8]byte

	mu      sync.Mutex
	calls   map[string]*call // Those without a result, by id.
	spent   engine.Spent
	content *content // Nil unless it is wanted.
}

type call struct {
	span   [8]byte
	intent *engine.Intent // Nil until it is stored.
	at     int64
}

// Begin returns nil if no spans are sent.
func (t *Tracer) Begin(run Run) *Stretch {
	exporter := t.exporter.Load()
	if exporter == nil {
		return nil
	}
	caller := run.Input.Caller()
	s := &Stretch{exporter: exporter, run: run, masker: run.Masker(), own: caller, above: caller.Span, calls: map[string]*call{}}
	s.masker.Add(t.secrets...)
	if t.content {
		s.content = &content{run: run.Run, masker: s.masker}
	}
	// The trace and the first span follow from the record's id, so any process that resumes the run knows them.
	digest := sha256.Sum256([]byte(run.Record.ID))
	s.own.Span = [8]byte(digest[:])
	if !caller.Valid() {
		s.own.Trace, _ = uuid.Parse(run.Record.ID) // Every record's id is one.
	}
	if run.Resumed {
		s.above, s.own.Span = s.own.Span, newID()
	}
	s.own.Sampled = t.sampler.Keeps(s.own.Trace, caller)
	return s
}

func newID() (id [8]byte) {
	_, _ = rand.Read(id[:]) // It never fails.
	return id
}

// ParentFor is the span of a call, for what the call does: an MCP server's own spans, or an advisor's run.
func (s *Stretch) ParentFor(callID string) tracecontext.Parent {
	s.mu.Lock()
	defer s.mu.Unlock()
	parent := s.own
	parent.Span = s.call(callID).span
	return parent
}

func (s *Stretch) call(id string) *call {
	if s.calls[id] == nil {
		s.calls[id] = &call{span: newID()}
	}
	return s.calls[id]
}

// Recall notes the calls that an earlier stretch left waiting.
func (s *Stretch) Recall(journal []engine.Entry) {
	for _, entry := range journal {
		if entry.Intent != nil {
			s.calls[entry.Intent.CallID] = &call{span: newID(), intent: entry.Intent}
		} else if entry.Result != nil {
			delete(s.calls, entry.Result.CallID)
		}
	}
}

// Stored sends the span that an entry completes.
func (s *Stretch) Stored(entry engine.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	spent := entry.Spent()
	s.spent = engine.Spent{Usage: s.spent.Usage.Add(spent.Usage), Cost: s.spent.Cost.Add(spent.Cost)}
	switch {
	case entry.Turn != nil:
		s.sendTurn(entry)
	case entry.Failure != nil:
		span := s.chat(*cmp.Or(entry.Failure.Of, &engine.Choice{}), entry.Failure.StartedAt, entry)
		span.Int("fruxon.attempts", int64(entry.Failure.Attempts))
		s.fail(&span, entry.Failure.Error)
		s.send(span)
	case entry.Shortening != nil && spent.Usage != model.Usage{}:
		span := s.chat(entry.Shortening.For, entry.Shortening.StartedAt, entry)
		span.Flag("fruxon.summary", true)
		s.send(span)
	case entry.Intent != nil:
		made := s.call(entry.Intent.CallID)
		made.intent, made.at = entry.Intent, entry.At
	case entry.Result != nil:
		s.sendResult(entry)
	}
	s.content.note(entry)
}

// End sends the stretch's own span. The status is IN_PROGRESS if the run goes on in another process.
func (s *Stretch) End(at int64, status api.RunStatus, reply string, failure *exitcode.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A call that waits, as on an advisor, has a span in each stretch, so that what it started has a parent meanwhile.
	for id, open := range s.calls {
		if open.at != 0 {
			span := s.tool(id, open, open.at, at)
			span.Flag("fruxon.unfinished", true)
			s.send(span)
		}
	}
	record := s.run.Record
	span := s.span("invoke_agent", record.AgentID, otlp.Internal, s.run.Began, at)
	span.ID, span.Parent = s.own.Span, s.above
	span.Text("gen_ai.agent.id", record.AgentID)
	span.Text("gen_ai.agent.name", record.AgentID)
	own := s.run.Body.Definition.Provider
	s.addModel(&span, engine.Choice{Provider: own.ProviderID, Model: own.Model})
	addSpending(&span, s.spent)
	span.Int("fruxon.revision", int64(record.AgentRevision))
	span.Text("fruxon.workspace", s.run.Workspace)
	span.Text("fruxon.origin", string(record.Origin))
	span.Text("fruxon.model_source", record.ModelSource)
	span.Text("fruxon.status", string(status))
	span.Flag("fruxon.resumed", s.run.Resumed)
	s.content.addToRun(&span, status, reply)
	s.fail(&span, failure)
	s.send(span)
}

func (s *Stretch) span(operation, subject string, kind otlp.Kind, start, end int64) otlp.Span {
	span := otlp.Span{
		Trace: s.own.Trace, ID: newID(), Parent: s.own.Span, State: s.own.State,
		Name: strings.TrimSpace(operation + " " + s.name(subject)), Kind: kind, Start: min(start, end), End: end,
	}
	span.Text("gen_ai.operation.name", operation)
	span.Text("gen_ai.conversation.id", s.name(s.run.Record.SessionID))
	span.Text("fruxon.record_id", s.run.Record.ID)
	return span
}

// name makes fit to send a name that a user or a model chose.
func (s *Stretch) name(text string) string {
	const longest = 256
	return cut(s.masker.Text(text), longest)
}

// fail leaves the message to those who want content, as it may quote a prompt or a reply.
func (s *Stretch) fail(span *otlp.Span, failure *exitcode.Error) {
	if failure == nil {
		return
	}
	span.Failed = true
	span.Text("error.type", cmp.Or(failure.Reason, failure.Code.Slug()))
	if s.content != nil {
		span.Message = s.content.text(failure.Message)
	}
}

func (s *Stretch) send(span otlp.Span) {
	if s.own.Sampled {
		s.exporter.Add(span)
	}
}
