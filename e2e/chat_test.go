//go:build unix

package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
)

const (
	keyCtrlC, keyCtrlD = "\x03", "\x04"
	keyUp, keyLeft     = "\x1b[A", "\x1b[D"
	nextPrompt         = "so far\r\n> "
	approvalPrompt     = "[l]ater: "
)

// chatWorkspace has the agent desk, which follows this script. Its calls of echo need approval.
func chatWorkspace(t *testing.T, script string) string {
	t.Helper()
	work := t.TempDir()
	runShown(t, work, `fruxon init
fruxon tools add kit --command testserver
cat > desk.agent.yaml <<'EOF'
id: desk
respondTo: anyone
parametersMetadata: [{name: tone, defaultValue: kind}, {name: question, required: true}]
definition:
  userPrompt: {template: "({{param.question}})"}
  mcpServers: [kit]
  tools: [{toolKey: {integrationId: kit, id: echo}, humanApproval: {}}]
  provider: {providerId: scripted, script: [`+script+`]}
EOF
fruxon apply desk.agent.yaml`)
	return work
}

func expectStatuses(t *testing.T, work, want string) {
	t.Helper()
	got := run(t, work, nil, "agents", "executions", "list", "desk", "--jq", `map(.status) | reverse | join(" ")`)
	if strings.TrimSpace(got.stdout) != want {
		t.Errorf("the runs are %s%s, want %s", got.stdout, got.stderr, want)
	}
}

func TestChatEditsLinesAttachesAndSaves(t *testing.T) {
	t.Parallel()
	work := chatWorkspace(t, "")
	if got := run(t, work, nil, "chat", "desk"); got.exit != 16 || !strings.Contains(got.stderr, "--session") {
		t.Errorf("a program got exit %d: %s", got.exit, got.stderr)
	}
	runShown(t, work, "echo Remember the milk. > 'my notes.txt'")
	p := sitDown(t, work, nil, "chat", "desk", "--user-id", "u-7")
	p.sees("> ")
	p.types("dropped")
	p.sees("dropped")
	p.types(keyCtrlC)
	p.sees("/exit leaves.", "> ")
	p.types("hllo" + keyLeft + keyLeft + keyLeft + "e\r")
	p.sees("(hello)", nextPrompt)
	p.types(keyUp + " é\r")
	p.sees("(hello é)", nextPrompt)
	p.types("see \x1b[200~one\r\n/two\x1b[201~\r")
	p.sees("(see one\r\n/two)", nextPrompt)
	p.types("/atach\r/attach absent.txt\r/attach 'my notes.txt'\r//read\r/cost\r/help\r/save talk\r/save talk\r")
	p.sees("Did you mean", "Error:", "goes with your next message", "(/read)", "4 turns", "/new")
	p.sees("Saved talk.test.yaml", "exists already", "> ")
	p.types(keyCtrlD)
	session := run(t, work, nil, "agents", "executions", "list", "desk", "--jq", "map(.sessionId) | unique | .[]").stdout
	p.sees("\x1b[?2004l", "fruxon chat desk --session "+strings.TrimSpace(session)+" --user-id u-7")
	p.leaves(0)
	runShown(t, work, "grep -q 'notes.txt' talk.test.yaml\ngrep -q hello talk.test.yaml\nfruxon agents sandbox test talk.test.yaml")

	runShown(t, work, `sed 's/({{/draft ({{/' desk.agent.yaml | fruxon agents draft push desk --file -`)
	p = sitDown(t, work, nil, "chat", "desk", "--draft", "--session", "mine", "-p", "question=fixed", "--message-param", "tone")
	p.sees("> ")
	p.types("hi\r/exit\r")
	p.sees("draft (fixed)", "--session mine --draft")
	p.leaves(0)
	expectStatuses(t, work, "COMPLETED COMPLETED COMPLETED COMPLETED")
	p = sitDown(t, work, nil, "chat", "desk", "--message-param", "tone")
	p.sees("question")
	p.leaves(12)
}

func TestChatAsksBeforeACall(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("word ", 40) + "last"
	work := chatWorkspace(t, "toolCalls: [{name: echo, arguments: {text: "+long+"}}], text: Finished.")
	p := sitDown(t, work, nil, "chat", "desk")
	asked := func(keys string) {
		t.Helper()
		p.sees("> ")
		p.types("/new\rgo\r" + keys)
		p.sees("asks to call kit__echo", long, approvalPrompt)
	}
	asked("y\r") // Typed ahead, so it approves nothing.
	p.types("yes but less\r")
	p.sees(approvalPrompt)
	p.types("n too much\r")
	p.sees("✗ kit.echo", "Finished.", "so far")
	asked("")
	p.types("y\r")
	p.sees("✓ kit.echo", "Finished.", "so far")
	asked("")
	p.types(keyCtrlC)
	p.sees("stopped", "so far")
	asked("")
	p.types("l\r")
	p.sees("approvals respond desk", "paused", nextPrompt)
	p.types(keyCtrlD)
	p.leaves(0)
	expectStatuses(t, work, "COMPLETED COMPLETED CANCELLED WAITING_FOR_ASYNC")

	id := strings.TrimSpace(run(t, work, nil, "agents", "approvals", "list", "desk", "-o", "id").stdout)
	for _, words := range [][]string{{"cancel", "desk", id}, {"respond", "desk", id, "--approve"}} {
		p = sitDown(t, work, nil, append([]string{"agents", "approvals"}, words...)...)
		p.sees("kit__echo", long, "[y/N]")
		p.types("n\r")
		p.leaves(1)
	}
}

func TestChatAnswersForAnAdvisorAndAPerson(t *testing.T) {
	t.Parallel()
	work := chatWorkspace(t, "toolCalls: [{name: ask, arguments: {to: Clerk, question: Pay}}], "+
		"toolCalls: [{name: ask, arguments: {to: Dana, question: May I}}], text: Finished.")
	runShown(t, work, `cat > clerk.agent.yaml <<'EOF'
id: clerk
definition:
  tools: [{toolKey: {integrationId: kit, id: echo}, humanApproval: {}}]
  provider:
    providerId: scripted
    script: [toolCalls: [{name: echo, arguments: {text: first}}], toolCalls: [{name: echo, arguments: {text: second}}], text: Paid.]
EOF
fruxon apply clerk.agent.yaml
echo '{kind: PERSON, displayName: Dana, consultAllowed: true, agentIds: [desk]}' > dana.yaml
fruxon participants create --file dana.yaml
echo '{kind: AI_AGENT, relatedAgentId: clerk, displayName: Clerk, consultAllowed: true, agentIds: [desk]}' > clerk.yaml
fruxon participants create --file clerk.yaml`)
	p := sitDown(t, work, nil, "chat", "desk")
	p.sees("> ")
	p.types("go\r")
	for _, text := range []string{"first", "second"} {
		p.sees("clerk asks to call kit__echo", text, approvalPrompt)
		p.types("y\r")
	}
	p.sees("Paid.", "asks Dana: May I", "to them: ")
	p.types("You may\r")
	p.sees("✓", "You may", "Finished.", nextPrompt)
	p.types(keyCtrlD)
	p.leaves(0)
}

func TestChatStopsATurnAndPassesOnNoEscapes(t *testing.T) {
	t.Parallel()
	const bad = `"bad\u001b]0;title\u0007\u001b[2J\b\u007f\u009b2J\u202e\u2067end"`
	work := chatWorkspace(t, "{text: "+bad+", toolCalls: [{name: fail, arguments: {text: "+bad+"}}]}, "+
		"toolCalls: [{name: echo, arguments: {text: "+bad+"}}], toolCalls: [{name: sleep, arguments: {ms: 100000}}]")
	p := sitDown(t, work, nil, "chat", "desk")
	untilSleep := func() {
		t.Helper()
		p.sees("> ")
		p.types("/new\rgo\r")
		shown := p.sees(shownPoison, "asks to call", shownPoison, approvalPrompt)
		p.types("y\r")
		if shown += p.sees("→ kit.sleep"); strings.ContainsAny(shown, "\x1b\a\b\x7f\u009b\u202e\u2067") {
			t.Errorf("the chat printed %q", shown)
		}
	}
	untilSleep()
	p.types(keyCtrlC)
	p.sees("stopped", "so far")
	untilSleep()
	if err := p.process.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	p.leaves(1)
	expectStatuses(t, work, "CANCELLED CANCELLED")
}

func TestChatWithARunnerKeyWaitsForAnApprover(t *testing.T) {
	t.Parallel()
	work := chatWorkspace(t, "toolCalls: [{name: echo, arguments: {text: hi}}], "+
		"{text: Approved., toolCalls: [{name: sleep, arguments: {ms: 100000}}]}")
	keyOf := func(preset string) string {
		created := run(t, work, nil, "keys", "create", "--name", preset, "--preset", preset, "--user", preset, "--jq", ".token")
		return strings.TrimSpace(created.stdout)
	}
	runner, admin := keyOf("runner"), keyOf("admin")
	server := sitDown(t, work, []string{"FRUXON_AGENT_MODE=1"}, "serve", "--listen", "127.0.0.1:0")
	server.sees("http://")
	address := "http://" + strings.TrimSuffix(server.sees(`"`), `"`)
	as := func(key string) []string {
		return []string{"FRUXON_HOME=" + t.TempDir(), "FRUXON_WORKSPACE=team", "FRUXON_BASE_URL=" + address, "FRUXON_TOKEN=" + key}
	}
	p := sitDown(t, work, as(runner), "chat", "desk")
	p.sees("> ")
	p.types("go\r")
	p.sees("kit__echo", "Your key cannot answer this.", "respond desk ")
	id := strings.TrimSpace(p.sees(" "))
	if got := run(t, work, as(admin), "agents", "approvals", "respond", "desk", id, "--approve", "--yes", "--detach"); got.exit != 0 {
		t.Fatal(got.stderr)
	}
	p.sees("Approved.", "→ kit.sleep")
	p.types(keyCtrlC)
	p.sees("stopped", nextPrompt)
	p.types(keyCtrlD)
	p.leaves(0)
	expectStatuses(t, work, "CANCELLED")
}

func TestChatStopsARunOfItsOwnProcess(t *testing.T) {
	t.Parallel()
	work := chatWorkspace(t, "toolCalls: [{name: sleep, arguments: {ms: 100000}}], text: Awake.")
	p := sitDown(t, work, nil, "chat", "desk")
	p.sees("> ")
	p.types("go\r")
	p.sees("→ kit.sleep")
	p.types(keyCtrlC)
	p.sees("stopped", nextPrompt)
	p.types("and now\r")
	p.sees("Awake.", nextPrompt)
	if err := p.process.Process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	p.leaves(1)
	expectStatuses(t, work, "CANCELLED COMPLETED")
}

func TestChatOnTheHostedServiceAddsUpTheCost(t *testing.T) {
	t.Parallel()
	done := func(fields string) canned {
		return canned{Text: `event: done` + "\n" + `data: {"executionRecordId": "rec", "sessionId": "s-1", ` + fields + "}\n\n"}
	}
	gate := canned{JSON: json.RawMessage(`{"id": "g", "agentId": "desk", "toolKey": "pay", "proposedParameters": {"amount": 5}}`)}
	hosted := &hostedService{routes: map[string][]canned{
		"GET /agents/desk": {{Status: http.StatusForbidden}},
		"POST /agents/desk:stream": {
			done(`"response": "One.", "trace": {"totalCost": 0.25}`),
			done(`"status": "WaitingForHuman", "humanApprovalRequestId": "g"`),
		},
		"GET /agents/desk/pendingApprovals/g":          {gate},
		"POST /agents/desk/pendingApprovals/g:respond": {gate},
		"GET /agents/desk/executionRecords/rec":        {{JSON: json.RawMessage(`{"status": "IN_PROGRESS", "totalCost": 0.5}`)}},
	}}
	server := httptest.NewServer(hosted)
	defer server.Close()
	env := []string{"FRUXON_BASE_URL=" + server.URL, "FRUXON_WORKSPACE=acme", "FRUXON_TOKEN=fx_pat_0123456789"}
	p := sitDown(t, t.TempDir(), env, "chat", "desk")
	p.sees("> ")
	p.types("first\rsecond\r")
	p.sees("One.", "$0.2500 so far", "asks to call pay", `{"amount":5}`, approvalPrompt)
	p.types("y\r")
	p.sees("executions result desk rec", "$0.7500 so far", "> ")
	p.types(keyCtrlD)
	p.sees("2 turns, $0.7500")
	p.leaves(0)
	hosted.mu.Lock()
	defer hosted.mu.Unlock()
	var sent string
	for _, request := range hosted.requests {
		sent += strings.TrimSpace(request.Body)
	}
	want := `{"parameters":{"user_query":"first"}}{"parameters":{"user_query":"second"},"sessionId":"s-1"}{"text":"approve"}`
	if sent != want {
		t.Errorf("sent %s, want %s", sent, want)
	}
}
