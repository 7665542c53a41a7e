//go:build interop

package interop

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// officialStep is a command line that each client runs against its own server.
type officialStep struct {
	line string
	ours string // Our line, where it differs.
	// setUp has our client run the line for both, and compares nothing.
	setUp bool
	exit  int
	want  string // In the output of both, once that is compact JSON.
	until string // The command has no end, and is interrupted at the line with this text.
	keep  string // NAME=key keeps the first value under that key as $NAME.
	// lacks names the official output's keys that ours is without, and why.
	lacks map[string]string
	// differs names the fields in which the two clients' writes differ, and why.
	differs map[string]string
}

type stepResult struct {
	exit           int
	stdout, stderr string
	writes         []write
}

func TestOfficialCommands(t *testing.T) {
	t.Parallel()
	ours := newServedTeam(t, build(t, "./cmd/fruxon"))
	theirs := newServedTeam(t, filepath.Join(officialBin(t), "fruxon"))
	for _, step := range officialSteps {
		t.Run(step.line, func(t *testing.T) {
			var our, their stepResult
			var both sync.WaitGroup
			both.Go(func() { our = ours.take(t, step, cmp.Or(step.ours, step.line)) })
			both.Go(func() { their = theirs.take(t, step, step.line) })
			both.Wait()
			if !step.setUp && !t.Failed() {
				step.compare(t, our, their)
			}
		})
	}
}

func (step officialStep) compare(t *testing.T, our, their stepResult) {
	if !slices.EqualFunc(our.writes, their.writes, func(a, b write) bool { return a.route == b.route }) {
		t.Fatalf("our writes: %q\nofficial writes: %q", our.writes, their.writes)
	}
	differing := map[string]string{}
	for i, official := range their.writes {
		ours := our.writes[i].fields
		for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(ours)), maps.Keys(official.fields)) {
			if ours[path] != official.fields[path] {
				differing[path] = fmt.Sprintf("ours %s, official %s", cmp.Or(ours[path], "none"), cmp.Or(official.fields[path], "none"))
			}
		}
	}
	if allowed := slices.Sorted(maps.Keys(step.differs)); !slices.Equal(slices.Sorted(maps.Keys(differing)), allowed) {
		t.Errorf("the writes differ in %q, and may in %q", differing, allowed)
	}
	ourKeys, lacking := keysOf(our.stdout), []string{}
	for key := range keysOf(their.stdout) {
		if !ourKeys[key] {
			lacking = append(lacking, key)
		}
	}
	slices.Sort(lacking)
	if allowed := slices.Sorted(maps.Keys(step.lacks)); !slices.Equal(lacking, allowed) {
		t.Errorf("our output lacks %q, and may lack %q\nours: %s\nofficial: %s", lacking, allowed, our.stdout, their.stdout)
	}
}

// take runs a step's line, and checks what holds for each client alone.
func (team *servedTeam) take(t *testing.T, step officialStep, line string) stepResult {
	program := team.client
	if step.setUp {
		program = filepath.Join(binaries, "cmd/fruxon")
	}
	args := strings.Fields(os.Expand(line, func(name string) string { return team.values[name] }))
	result, err := team.launch(program, args, step.until)
	if err != nil || result.exit != step.exit || !strings.Contains(result.stdout, step.want) {
		t.Errorf("%s: exit %d, %v; want exit %d and %s\nstdout: %s\nstderr: %s", program, result.exit, err, step.exit, step.want, result.stdout, result.stderr)
	}
	if name, key, keeps := strings.Cut(step.keep, "="); keeps {
		if found := regexp.MustCompile(`"` + key + `":"?([^",}]+)`).FindStringSubmatch(result.stdout); found != nil {
			team.values[name] = found[1]
		} else {
			t.Errorf("%s printed no %s: %s", program, key, result.stdout)
		}
	}
	return result
}

func (team *servedTeam) launch(program string, args []string, until string) (stepResult, error) {
	cmd := team.command(program, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stderr = &stderr
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return stepResult{}, err
	}
	// Several stuck commands must not use up the time of the whole suite.
	defer time.AfterFunc(patience/3, func() { _ = cmd.Process.Kill() }).Stop()
	for lines := bufio.NewReader(pipe); err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		if stdout.WriteString(line); until != "" && strings.Contains(line, until) {
			_ = cmd.Process.Signal(os.Interrupt) // The exit code tells if it had ended.
		}
	}
	_ = cmd.Wait() // The caller judges the exit code.
	result := stepResult{exit: cmd.ProcessState.ExitCode(), stderr: stderr.String(), writes: team.takeWrites()}
	for decoder := json.NewDecoder(bytes.NewReader(stdout.Bytes())); decoder.More(); {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return result, fmt.Errorf("stdout is not JSON: %w\n%s", err, &stdout)
		}
		compact, _ := json.Marshal(raw) // It has just been parsed.
		result.stdout += string(compact) + "\n"
	}
	return result, nil
}

// keysOf lists the path of every key in lines of JSON. A frame's keys come under its type.
func keysOf(lines string) map[string]bool {
	keys := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				walk(path+"[]", item)
			}
		case object:
			if kind, isFrame := value["type"].(string); isFrame && path == "" {
				path = kind
			}
			for key, field := range value {
				keys[path+"."+key] = true
				walk(path+"."+key, field)
			}
		}
	}
	for line := range strings.Lines(lines) {
		var value any
		_ = json.Unmarshal([]byte(line), &value) // launch has checked it.
		walk("", value)
	}
	return keys
}

const officialSDKProgram = `
import json, os
from fruxon import FruxonClient
from fruxon.exceptions import FruxonAPIError

client = FruxonClient(token=os.environ["FRUXON_TOKEN"], workspace="team", base_url=os.environ["FRUXON_BASE_URL"])
result = client.execute("echo", parameters={"q": "Hi"})
events = list(client.stream("echo", parameters={"q": "Hi"}))

def status(agent):
    try:
        client.execute(agent)
    except FruxonAPIError as refusal:
        return refusal.status

print(json.dumps({
    "response": result.response, "agent": result.trace.agent_id, "revision": result.trace.agent_revision,
    "record": result.execution_record_id, "last": events[-1].event,
    "streamed": "".join(event.data["chunk"] for event in events if event.event == "text"),
    "refusals": [status("nobody"), status("echo")],
}))
`

func TestOfficialSDK(t *testing.T) {
	t.Parallel()
	team := newServedTeam(t, filepath.Join(officialBin(t), "python"))
	var got struct {
		Response, Agent, Record, Last, Streamed string
		Revision                                int
		Refusals                                []int
	}
	team.run(0, team.command(team.client, "-c", officialSDKProgram)).decode(&got)
	if got.Response != "Hello." || got.Streamed != "Hello." || got.Last != "done" || got.Agent != "echo" || got.Revision != 1 {
		t.Errorf("got %+v, want Hello. twice from revision 1 of echo, and a stream that ends in done", got)
	}
	if !slices.Equal(got.Refusals, []int{404, 400}) {
		t.Errorf("an unknown agent and a missing parameter gave %v, want 404 and 400", got.Refusals)
	}
	wantContains(t, team.fruxon(0, "agents", "executions", "list", "echo", "--origin", "PRODUCTION").stdout, got.Record)
}
