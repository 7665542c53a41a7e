//go:build unix

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
	"github.com/rogpeppe/go-internal/testscript"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model/provider"
	"fruxon/internal/model/provider/providertest"
	"fruxon/internal/tool/market/nostr/relaytest"
)

// script is what the verbs of one script share.
type script struct {
	model   *providertest.Server
	hosted  *hostedService
	streams bool // The last command's stdout is frames.
	jobs    map[string]*job
	relays  map[string]*relaytest.Relay
	driver  *mcpDriver
	spans   *collector
}

type scriptKey struct{}

// verbs returns what scripts can say beside testscript's own:
//
//	fruxon ARGS             run it, and expect exit 0
//	exit N PROGRAM ARGS     run it, and expect exactly N
//	json EXPR WANT          a jq expression on stdout; a stream is an array of its frames
//	envelope EXPR WANT      the same, on the error that ends stderr
//	keep NAME EXPR          set a variable from stdout
//	replace FILE OLD NEW    edit a file
//	model FILE              serve these replies as every live provider
//	requests                put what that model received on stdout
//	until-asked N           wait until that model has received N requests
//	hosted FILE             serve these routes as the hosted workspace acme
//	received                put its requests since the last time on stdout
//	relay VAR [FAULT] [CAP] start a Nostr relay, and set the variable to its address
//	hold VAR FILE           sign these events, and store them in that relay
//	record VAR              put its events, and the labels of what it heard, on stdout
//	collector [FAULT]       export spans to one that works, or is dead, silent or refusing
//	spans N                 wait for N spans since the last time, and put them on stdout
//	start JOB PROGRAM ARGS  run it in the background, into JOB.out and JOB.err
//	serve [ARGS]            start a server on a free port as the job serve, and set SERVER_URL
//	team                    serve the local workspace, and use it from then on as team, with the owner's key
//	http METHOD URL [ARG]   a request to that server, with 'Name: value' headers and a body @FILE; stdout is {status, headers, body}
//	until FILE PATTERN      wait for a file to match
//	signal JOB NAME         send INT, TERM or KILL
//	finish JOB N            wait for exit N, or "killed"; its output becomes stdout and stderr
//	connect PROTOCOL [ARGS] be the MCP client of fruxon mcp serve ARGS; PROTOCOL is a version, with +mute for no elicitation
//	person ANSWER           what that client's person says from now on: yes, no, unticked or blank
//	call TOOL [COMMAND ARG] call it, with body=@FILE as an ARG; stdout is the reply, with failed, asked and progress
//	gone FILE               no process whose id is in the file is left
//
// Every run of fruxon in agent mode is also held to the contract: see checkContract.
func verbs() map[string]func(*testscript.TestScript, bool, []string) {
	all := map[string]func(*testscript.TestScript, bool, []string){}
	add := func(name string, least int, verb func(*testscript.TestScript, *script, []string)) {
		all[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated || len(args) < least {
				ts.Fatalf("%s takes at least %d arguments, and no !", name, least)
			}
			verb(ts, ts.Value(scriptKey{}).(*script), args)
		}
	}
	add("fruxon", 0, func(ts *testscript.TestScript, s *script, args []string) {
		expectExit(ts, s, append([]string{"0", "fruxon"}, args...))
	})
	add("exit", 2, expectExit)
	add("json", 2, func(ts *testscript.TestScript, s *script, args []string) { expectValue(ts, s.stdout(ts), args) })
	add("envelope", 2, func(ts *testscript.TestScript, _ *script, args []string) {
		expectValue(ts, lastLine(ts.ReadFile("stderr")), []string{".error | " + args[0], args[1]})
	})
	add("keep", 2, func(ts *testscript.TestScript, s *script, args []string) {
		value := evaluate(ts, s.stdout(ts), args[1])
		if value == "null" {
			ts.Fatalf("%s is null", args[1])
		}
		ts.Setenv(args[0], value)
	})
	add("replace", 3, replace)
	add("model", 1, serveModel)
	add("until-asked", 1, func(ts *testscript.TestScript, s *script, args []string) {
		count, err := strconv.Atoi(args[0])
		ts.Check(err)
		eventually(ts, "the model is asked", func() bool { return len(s.model.Requests()) >= count })
	})
	add("requests", 0, func(ts *testscript.TestScript, s *script, _ []string) {
		s.streams = false
		fmt.Fprintf(ts.Stdout(), "%s\n", jsontext.Of(s.model.Requests()))
	})
	add("hosted", 1, serveHosted)
	add("received", 0, showReceived)
	add("relay", 1, startRelay)
	add("hold", 2, holdEvents)
	add("record", 1, showRelay)
	add("collector", 0, startCollector)
	add("spans", 1, showSpans)
	add("start", 2, startJob)
	add("serve", 0, startServer)
	add("team", 0, joinTeam)
	add("http", 2, sendRequest)
	add("until", 2, waitUntil)
	add("signal", 2, signalJob)
	add("finish", 2, finishJob)
	add("gone", 1, expectGone)
	add("connect", 1, connectMCP)
	add("person", 1, func(_ *testscript.TestScript, s *script, args []string) { s.driver.setAnswer(args[0]) })
	add("call", 1, callMCP)
	return all
}

func expectExit(ts *testscript.TestScript, s *script, args []string) {
	exit := exitOf(ts, ts.Exec(args[1], args[2:]...))
	s.judge(ts, args[1:], args[0], exit, ts.ReadFile("stdout"), ts.ReadFile("stderr"))
}

func exitOf(ts *testscript.TestScript, err error) int {
	if failed := new(exec.ExitError); errors.As(err, &failed) {
		return failed.ExitCode()
	}
	ts.Check(err)
	return 0
}

func (s *script) judge(ts *testscript.TestScript, line []string, wanted string, exit int, stdout, stderr string) {
	if strconv.Itoa(exit) != strings.Replace(wanted, "killed", "-1", 1) {
		ts.Fatalf("exit %d, want %s", exit, wanted)
	}
	s.streams = strings.HasPrefix(stdout, `{"type":`)
	if line[0] == "fruxon" && exit >= 0 && ts.Getenv("FRUXON_AGENT_MODE") == "1" {
		ts.Check(checkContract(line[1:], exit, stdout, stderr))
	}
}

func (s *script) stdout(ts *testscript.TestScript) string {
	stdout := ts.ReadFile("stdout")
	if s.streams {
		return "[" + strings.ReplaceAll(strings.TrimSpace(stdout), "\n", ",") + "]"
	}
	return stdout
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// evaluate gives a string result bare, and any other as JSON.
func evaluate(ts *testscript.TestScript, document, expression string) string {
	value, err := jsontext.Decode([]byte(document))
	ts.Check(err)
	query, err := gojq.Parse(expression)
	ts.Check(err)
	var results []string
	for outputs := query.Run(value); ; {
		output, more := outputs.Next()
		if !more {
			return strings.Join(results, " ")
		}
		if err, failed := output.(error); failed {
			ts.Fatalf("%s: %v", expression, err)
		}
		encoded, err := gojq.Marshal(output)
		ts.Check(err)
		if output == nil {
			results = append(results, "null")
		} else {
			results = append(results, jsontext.Text(json.RawMessage(encoded)))
		}
	}
}

func expectValue(ts *testscript.TestScript, document string, args []string) {
	if got := evaluate(ts, document, args[0]); got != args[1] {
		ts.Fatalf("%s\n got: %s\nwant: %s", args[0], got, args[1])
	}
}

func replace(ts *testscript.TestScript, _ *script, args []string) {
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(content, args[1], args[2], 1)), 0o644))
}

type deferrer struct{ *testscript.TestScript }

func (d deferrer) Cleanup(cleanup func()) { d.Defer(cleanup) }

func serveModel(ts *testscript.TestScript, s *script, args []string) {
	replies, err := providertest.Load(ts.MkAbs(args[0]))
	ts.Check(err)
	s.model = providertest.Start(deferrer{ts}, replies...)
	ts.Setenv("MODEL_URL", s.model.URL)
	for _, info := range provider.All() {
		if info.ID != provider.Scripted {
			ts.Setenv(info.BaseURLVariable, s.model.URL)
			ts.Setenv(info.KeyVariable, "key-of-"+info.ID+"-0123456789")
		}
	}
}
