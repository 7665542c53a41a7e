package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

const (
	defaultMaxTurns = 10
	mostTurns       = 100
	secondsPerTurn  = 30
)

// Converse has a model play the user, until its goal is met or it gives up.
type Converse struct {
	Goal     string `json:"goal"`                // What the user wants, with the facts that they know.
	Persona  string `json:"persona,omitempty"`   // Who they are, and how they write.
	Model    string `json:"model,omitempty"`     // PROVIDER/MODEL. Left out, the deployed agent's own.
	Config   string `json:"config,omitempty"`    // The provider config of that model.
	MaxTurns int    `json:"max_turns,omitempty"` // The most messages that the user sends. 10 if left out.
	As       string `json:"as,omitempty"`        // A participant's id or name. Left out, a built-in tester.
}

func (c Converse) maxTurns() int { return cmp.Or(c.MaxTurns, defaultMaxTurns) }

func (c Converse) check(r *lint.Report, at string) {
	provider, name, _ := strings.Cut(c.Model, "/")
	switch {
	case strings.TrimSpace(c.Goal) == "":
		r.Fail(missing, at, "The simulated user has no goal.", "Add goal.")
	case c.MaxTurns < 0 || c.MaxTurns > mostTurns:
		r.Fail(invalid, at+"/max_turns", "max_turns is out of range.", fmt.Sprintf("Give 1 to %d.", mostTurns))
	case c.Model != "" && (provider == "" || name == ""):
		r.Fail(invalid, at+"/model", fmt.Sprintf("%q is not a provider and a model.", c.Model), "Write PROVIDER/MODEL.")
	}
}

func checkEndings(r *lint.Report, at string, endings Names) {
	for _, ending := range endings {
		if !slices.Contains([]string{api.GoalMet, api.GaveUp, api.OutOfTurns}, ending) {
			r.Fail(invalid, at, fmt.Sprintf("%q is not how a conversation ends.", ending), "Write goal_met, gave_up or out_of_turns.")
		}
	}
}

// timeoutS allows for each turn that a simulated user may take, unless the scenario sets a limit.
func (s *Scenario) timeoutS() float64 {
	allowed := defaultTimeoutS
	for _, step := range s.Steps {
		if step.Converse != nil {
			allowed += secondsPerTurn * step.Converse.maxTurns()
		}
	}
	return cmp.Or(s.TimeoutS, float64(allowed))
}

// play runs a step of any kind.
func (a *attempt) play(at int, step Step) (observed, error) {
	a.played = at + 1
	if step.Converse != nil {
		return a.converse(at, step)
	}
	return a.say(at, step)
}

// say runs a step, and keeps what a simulated user would have seen of it.
func (a *attempt) say(at int, step Step) (observed, error) {
	seen, err := a.step(at, step)
	if turn := step.Turn; turn != nil {
		if a.dialogues == nil {
			a.dialogues = map[string][]api.Exchange{}
		}
		a.dialogues[turn.As] = append(a.dialogues[turn.As], api.Exchange{User: turn.Text, Agent: strings.Join(seen.replies, "\n\n")})
	}
	return seen, err
}

// converse sends the user's messages, each as a turn. After the last that is allowed, the user is still asked whether the goal is met.
func (a *attempt) converse(at int, step Step) (all observed, err error) {
	defer func() { a.exchange = 0 }()
	talk := api.RecordedConversation{Conversation: api.Conversation{Step: at + 1}, Converse: jsontext.Of(a.written.Steps[at].Converse)}
	for talk.Ended == "" {
		a.exchange = talk.Turns
		move, err := a.nextMove(at, *step.Converse)
		a.result.UserCost, a.result.UserCostUnknown = a.result.UserCost+move.Cost, a.result.UserCostUnknown || move.CostUnknown
		if err != nil {
			return all, err
		}
		talk.Cost, talk.CostUnknown = talk.Cost+move.Cost, talk.CostUnknown || move.CostUnknown
		if talk.Ended, talk.Reason = move.Ended, move.Reason; talk.Ended == "" && talk.Turns == step.Converse.maxTurns() {
			talk.Ended = api.OutOfTurns
		}
		if talk.Ended != "" {
			break
		}
		step.Turn = &Turn{As: step.Converse.As, Text: move.Message}
		seen, err := a.say(at, step)
		if all = all.then(seen); err != nil {
			return all, err
		}
		step.Attach = nil // The files went with the first message.
		if talk.Turns++; seen.outcome == ndjson.Failed || seen.outcome == ndjson.Suspended {
			talk.Ended, talk.Reason = api.AgentStopped, "Its run ended as "+seen.outcome+"."
		}
	}
	if recorded := a.recordedConversation(at); talk.Ended == api.AgentStopped && a.replaysModel() {
		a.result.UserCost += recorded.Cost - talk.Cost
	}
	a.conversations, a.result.Conversations = append(a.conversations, talk), append(a.result.Conversations, talk.Conversation)
	all.conversation = talk.Conversation
	// A run that failed or stayed paused has been judged already.
	if talk.Ended != api.GoalMet && talk.Ended != api.AgentStopped && !a.assertsEnding(at) {
		a.result.fail("user_ended", at+1, "%s", endingProblem(Names{api.GoalMet}, talk.Conversation))
	}
	return all, nil
}

func (a *attempt) replaysModel() bool { return a.Recording != nil && !a.options.LiveModel }

// nextMove asks the user's model, unless the agent's is replayed: a live agent may say what the recorded user never heard.
func (a *attempt) nextMove(at int, c Converse) (api.UserMove, error) {
	if !a.replaysModel() {
		return a.askUser(c)
	}
	recorded := a.recordedConversation(at)
	if a.exchange == 0 {
		a.outdated = append(a.outdated, diff(fmt.Sprintf("step %d", at+1), "now", recorded.Converse, jsontext.Of(a.written.Steps[at].Converse))...)
	}
	if a.exchange < recorded.Turns {
		return api.UserMove{Message: a.recorded(at).Input.Text}, nil
	}
	move := api.UserMove{Ended: recorded.Ended, Reason: recorded.Reason, Cost: recorded.Cost, CostUnknown: recorded.CostUnknown}
	if move.Ended == "" || move.Ended == api.AgentStopped {
		move.Ended, move.Reason = api.OutOfTurns, "The recording has no more of the user's messages."
	}
	return move, nil
}

func (a *attempt) askUser(c Converse) (api.UserMove, error) {
	if _, err := a.allowance(); err != nil {
		return api.UserMove{}, err
	}
	move, err := client.Do(a.ctx, a.workspace, api.SimulateUser, api.Payload[api.UserRequest]{Body: api.UserRequest{
		Agent: a.Agent, Goal: c.Goal, Persona: c.Persona, Model: c.Model, Config: c.Config, SoFar: a.dialogues[c.As], Opening: a.exchange == 0,
	}})
	// Answers that were of no use have been paid for too.
	var wasted []api.UserMove
	if err != nil && json.Unmarshal(exitcode.From(err).Details, &wasted) == nil && len(wasted) == 1 {
		move = wasted[0]
	}
	used := &a.result.Usage
	used.UserCost, used.CostUnknown = used.UserCost+move.Cost, used.CostUnknown || move.CostUnknown
	return move, err
}

// assertsEnding reports whether the scenario says itself how a step's conversation is to end.
func (a *attempt) assertsEnding(at int) bool {
	assertions := a.Steps[at].Expect
	if !slices.ContainsFunc(a.Steps[at+1:], func(later Step) bool { return later.Converse != nil }) {
		assertions = slices.Concat(assertions, a.Expect)
	}
	return slices.ContainsFunc(assertions, func(assertion Assertion) bool { return assertion.UserEnded != nil })
}

func endingProblem(wanted Names, got api.Conversation) string {
	if got.Ended == "" {
		return "expected a simulated user, and no converse step ran"
	}
	return unless(slices.Contains(wanted, got.Ended), "expected the conversation to end with %s, got %s at turn %d: %s",
		strings.Join(wanted, " or "), got.Ended, got.Turns, got.Reason)
}

func (a *attempt) recordedConversation(step int) api.RecordedConversation {
	if a.Recording != nil {
		for _, talk := range a.Recording.Conversations {
			if talk.Step == step+1 {
				return talk
			}
		}
	}
	return api.RecordedConversation{}
}

// runsOf gives the runs that were recorded for a step: one, or one for each message of its simulated user.
func runsOf(recording api.Recording, step int) []api.RecordedRun {
	first, count := step, 1
	for _, talk := range recording.Conversations {
		if talk.Step <= step {
			first += talk.Turns - 1
		} else if talk.Step == step+1 {
			count = talk.Turns
		}
	}
	if first < 0 || count < 0 || first > len(recording.Runs) || count > len(recording.Runs)-first {
		return nil
	}
	return recording.Runs[first : first+count]
}

func stepsOf(recording api.Recording) int {
	steps := len(recording.Runs)
	for _, talk := range recording.Conversations {
		steps -= talk.Turns - 1
	}
	return steps
}

// turnsFor gives the recorded turns that the present run may draw on.
// A live conversation may come to a call at another message than the recorded one did.
func (a *attempt) turnsFor(step int) []api.RecordedTurn {
	turns := a.recorded(step).Turns
	for i, run := range runsOf(*a.Recording, step) {
		if a.options.LiveModel && i != a.exchange {
			turns = slices.Concat(turns, run.Turns)
		}
	}
	return turns
}

// stepOfRun gives the step to which a recording's run belongs. Both count from 0.
func stepOfRun(recording api.Recording, run int) int {
	step := run
	for _, talk := range recording.Conversations {
		step -= max(0, min(step-(talk.Step-1), talk.Turns-1))
	}
	return step
}
