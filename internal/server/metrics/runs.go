package metrics

import (
	"fruxon/internal/api"
	"fruxon/internal/engine"
)

var (
	runsEnded  = &metric{"fruxon_runs_total", counter, []string{"agent", "origin", "status"}, "Runs that ended or paused."}
	runsActive = &metric{"fruxon_runs_active", gauge, nil, "Runs that this process is running."}
	runsQueued = &metric{"fruxon_runs_queued", gauge, nil, "Runs that wait for their turn."}
	queueTime  = &metric{"fruxon_run_queue_seconds", histogram, nil, "How long runs waited for their turn."}
	runTime    = &metric{"fruxon_run_duration_seconds", histogram, []string{"agent", "origin"}, "From a start or resumption to an end or pause."}
	turnTime   = &metric{"fruxon_model_turn_duration_seconds", histogram, []string{"provider", "model", "outcome"}, "Model turns, with their retries."}
	callTime   = &metric{"fruxon_tool_call_duration_seconds", histogram, []string{"tool", "outcome"}, "Tool calls that were made."}
	tokens     = &metric{"fruxon_tokens_total", counter, []string{"agent", "origin", "model", "type"}, "Tokens. Input includes cache_read and cache_write."}
	cost       = &metric{"fruxon_cost_usd_total", counter, []string{"agent", "origin", "model"}, "What models cost, as far as their prices are known."}

	everyMetric = []*metric{runsEnded, runsActive, runsQueued, queueTime, runTime, turnTime, callTime, tokens, cost}
)

// Stretch counts a run from its start or resumption to its next pause or end. Its entries come one at a time.
type Stretch struct {
	registry                 *Registry
	workspace, agent, origin string
	began                    int64
	replay                   bool
	countedIn                *metric
	tools                    map[string]string // Of the open calls, by id.
}

// Begin counts a run as queued, from began until Work or End.
func (r *Registry) Begin(workspace string, record api.Record, began int64) *Stretch {
	r.add(workspace, runsQueued, 1)
	return &Stretch{
		registry: r, workspace: workspace, agent: record.AgentID, origin: string(record.Origin), began: began, countedIn: runsQueued,
		replay: record.ModelSource == api.ReplayedModel, tools: map[string]string{},
	}
}

// Work counts the run as active from now on.
func (s *Stretch) Work(at int64) {
	s.add(queueTime, seconds(s.began, at))
	s.add(runsQueued, -1)
	s.add(runsActive, 1)
	s.countedIn = runsActive
}

func seconds(from, to int64) float64 { return float64(max(0, to-from)) / 1000 }

// Stored counts an entry of the journal. A replay costs nothing, and its times say nothing of a model or a tool.
func (s *Stretch) Stored(entry engine.Entry) {
	switch {
	case s.replay:
	case entry.Turn != nil:
		asked := engine.Choice{Provider: entry.Turn.Provider, Model: entry.Turn.Model}
		s.add(turnTime, seconds(entry.Turn.StartedAt, entry.At), asked.Provider, asked.Model, "ok")
		s.spend(asked, entry.Spent())
	case entry.Failure != nil && entry.Failure.Of != nil:
		asked := *entry.Failure.Of
		s.add(turnTime, seconds(entry.Failure.StartedAt, entry.At), asked.Provider, asked.Model, "error")
		s.spend(asked, entry.Spent())
	case entry.Shortening != nil:
		s.spend(entry.Shortening.For, entry.Spent())
	case entry.Intent != nil:
		s.tools[entry.Intent.CallID] = entry.Intent.Function.Tool
	case entry.Result != nil:
		s.countCall(*entry.Result, entry.At)
	}
}

// countCall leaves out calls that were not made, so a name that a model made up never becomes a label.
func (s *Stretch) countCall(result engine.Result, at int64) {
	tool, began := s.tools[result.CallID]
	delete(s.tools, result.CallID)
	if !began || result.Invalid || result.Refused || result.Stubbed {
		return
	}
	outcome := "ok"
	if result.IsError {
		outcome = "error"
	}
	s.add(callTime, seconds(result.StartedAt, at), tool, outcome)
}

func (s *Stretch) spend(asked engine.Choice, spent engine.Spent) {
	model, used := asked.String(), spent.Usage
	count := func(kind string, count int64) {
		if count > 0 {
			s.add(tokens, float64(count), s.agent, s.origin, model, kind)
		}
	}
	count("input", used.InputTokens)
	count("output", used.OutputTokens)
	count("cache_read", used.CachedTokens)
	count("cache_write", used.CacheWriteTokens)
	if spent.Cost.TotalCost > 0 {
		s.add(cost, spent.Cost.TotalCost, s.agent, s.origin, model)
	}
}

// End takes the status IN_PROGRESS for a run that goes on in another process.
func (s *Stretch) End(at int64, status api.RunStatus) {
	s.add(s.countedIn, -1)
	if status != api.InProgress {
		s.add(runsEnded, 1, s.agent, s.origin, string(status))
		s.add(runTime, seconds(s.began, at), s.agent, s.origin)
	}
}

// Abandoned counts a paused run that was ended without going on.
func (r *Registry) Abandoned(workspace string, record api.Record, status api.RunStatus) {
	r.add(workspace, runsEnded, 1, record.AgentID, string(record.Origin), string(status))
}

func (s *Stretch) add(m *metric, value float64, labels ...string) {
	s.registry.add(s.workspace, m, value, labels...)
}
