package server_test

import (
	"maps"
	"net/http"
	"slices"
	"testing"

	"fruxon/internal/api"
)

// standing is how the caller stands to an agent and its tool, at the moment when they act.
type standing struct {
	name                         string
	owner                        string // Who also wrote its revisions.
	admitted                     bool
	callerGranted, authorGranted bool
}

var standings = []standing{
	{name: "own", owner: caller, admitted: true, callerGranted: true, authorGranted: true},
	{name: "shared", owner: colleague, admitted: true, authorGranted: true},
	{name: "not shared", owner: colleague, callerGranted: true, authorGranted: true},
	{name: "grant withdrawn", owner: caller, admitted: true},
}

// A rule says whether the tool is reached, for a key that holds the route's scope.
type rule func(key api.Principal, s standing) bool

// deployedBody lends its author's grants.
func deployedBody(key api.Principal, s standing) bool {
	return (key.Admin || s.admitted) && s.authorGranted
}

// ownBody needs a builder with a grant of their own.
func ownBody(key api.Principal, s standing) bool {
	return key.Admin || key.Can(api.WriteAgents) && s.admitted && s.callerGranted
}

// asTheUser gains nothing from an admin's key, as the run is not that key's.
func asTheUser(_ api.Principal, s standing) bool { return s.admitted && s.authorGranted }

// way is one way to make a body run.
type way struct {
	name  string
	route api.Route
	rule  rule
	first opening
	// prepare works while everything is allowed. The request that it returns is then sent with each preset's key.
	prepare func(c cell) request
}

var ways = []way{
	{"execute", api.Route(api.Execute), deployedBody, callAtOnce, plain("{}")},
	{"stream", api.Route(api.ExecuteStream), deployedBody, callAtOnce, plain("{}")},
	{"chat completion", api.Route(api.Complete), deployedBody, callAtOnce, naming(`{"model": %q, "messages": [{"role": "user", "content": "Go"}]}`)},
	{"MCP tool", api.Route(api.SendMCP), deployedBody, callAtOnce, naming(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q}}`)},
	{"test of the deployed revision", api.Route(api.RunDraft), deployedBody, callAtOnce, plain("{}")},
	{"draft", api.Route(api.RunDraft), ownBody, callAtOnce, drafted(plain("{}"))},
	{"draft with no stream", api.Route(api.ExecuteDraft), ownBody, callAtOnce, drafted(plain("{}"))},
	{"file body", api.Route(api.RunDraft), ownBody, callAtOnce, plain(`{"body": ` + callAtOnce.body() + `}`)},
	{"old revision", api.Route(api.RunDraft), ownBody, callAtOnce, replaced(plain("{}"))},
	{"sandbox turn", api.Route(api.SendTurn), deployedBody, callAtOnce, sandboxed(plain(`{"text": "Go"}`))},
	{"sandbox draft", api.Route(api.SendTurn), ownBody, callAtOnce, drafted(sandboxed(plain(`{"text": "Go", "revisionPolicy": "DRAFT"}`)))},
	{"lone turn", api.Route(api.SendLoneTurn), deployedBody, callAtOnce, naming(`{"agentId": %q, "text": "Go"}`)},
	{"lone draft", api.Route(api.SendLoneTurn), ownBody, callAtOnce, drafted(naming(`{"agentId": %q, "text": "Go", "revisionPolicy": "DRAFT"}`))},
	{"sandbox fire", api.Route(api.FireInSandbox), deployedBody, callAtOnce, sandboxed(cell.fireInSandbox)},
	{"sandbox answer", api.Route(api.AnswerInSandbox), asTheUser, askFirst, sandboxed(cell.consultInSandbox)},
	{"sandbox advisor", api.Route(api.RunSandboxAdvisor), asTheUser, callAtOnce, consulted(sandboxed(cell.consultInSandbox))},
	{"sandbox state", api.Route(api.ReadState), ownBody, callAtOnce, sandboxed(cell.readState)},
	{"fork", api.Route(api.ForkSandbox), deployedBody, callAtOnce, cell.fork},
	{"resume", api.Route(api.ResumeRun), deployedBody, askFirst, cell.stopped},
	{"resume an old revision", api.Route(api.ResumeRun), ownBody, askFirst, replaced(cell.stopped)},
	{"approve", api.Route(api.RespondApproval), asTheUser, needApproval, paused(api.ApprovalGate, `{"decision": "APPROVE"}`)},
	{"answer a consult", api.Route(api.AnswerConsult), asTheUser, askFirst, paused(api.ConsultGate, `{"text": "Yes"}`)},
	{"trigger by hand", api.Route(api.FireTrigger), deployedBody, callAtOnce, cell.fireByHand},
	{"webhook", api.Route(api.CreateTrigger), asTheUser, callAtOnce, cell.webhook},
	{"schedule", api.Route(api.CreateTrigger), asTheUser, callAtOnce, cell.schedule},
	{"consult", api.Route(api.Execute), deployedBody, callAtOnce, consulted(plain("{}"))},
	{"evaluation", api.Route(api.Evaluate), deployedBody, callAtOnce, cell.evaluation},
	{"evaluation of a draft", api.Route(api.EvaluateDraft), ownBody, callAtOnce, drafted(cell.evaluation)},
}

// runsNoBody lists the other routes that have an executing scope.
var runsNoBody = []api.Route{
	api.Route(api.OpenSandbox), api.Route(api.GetSandbox), api.Route(api.CloseSandbox), api.Route(api.GetSandboxDraft),
	api.Route(api.StreamSandbox), api.Route(api.CancelRun), api.Route(api.CancelApproval), api.Route(api.PlanEvaluation),
	api.Route(api.GetRunParameters),
	api.Route(api.ScoreReply), api.Route(api.SimulateUser),
	api.Route(api.GetCompletion), api.Route(api.ListAgentModels), api.Route(api.GetAgentModel), api.Route(api.ListenMCP),
}

func TestEveryExecutingRouteIsListed(t *testing.T) {
	for _, served := range newGuarded(t).routes {
		executes := served.Scope == api.ExecuteAgents || served.Scope == api.AnswerGates
		listed := slices.ContainsFunc(ways, func(w way) bool { return w.route == served.Route })
		if executes && !listed && !slices.Contains(runsNoBody, served.Route) {
			t.Errorf("%s %s is in neither ways nor runsNoBody", served.Method, served.Path)
		}
	}
}

func TestWhoMayRunABody(t *testing.T) {
	shared := newShop(t)
	for _, way := range ways {
		for _, preset := range slices.Sorted(maps.Keys(api.Presets())) {
			for _, standing := range standings {
				t.Run(way.name+"/"+preset+"/"+standing.name, func(t *testing.T) {
					c := shared.newCell(t, standing.owner, way.first)
					c.token = c.keys[preset]
					asked := way.prepare(c)
					c.take(standing)

					before := c.calls.Load()
					response := c.send(c.token, way.route.Method, team+way.route.Expand(c.ids), asked.body)
					if response.Code == http.StatusOK && asked.then != nil {
						asked.then(response.Body.String())
					}

					key := api.Principal{Scopes: api.Presets()[preset], Admin: preset == api.AdminPreset}
					want := key.Can(way.route.Scope) && way.rule(key, standing)
					ran := c.calls.Load() > before
					mistaken := response.Code >= http.StatusBadRequest && response.Code != http.StatusForbidden
					if ran != want || mistaken {
						t.Errorf("the tool ran: %t, want %t; got %d %s", ran, want, response.Code, response.Body)
					}
				})
			}
		}
	}
}
