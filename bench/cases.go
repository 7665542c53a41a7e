package main

import "os"

type benchCase struct {
	name    string
	measure measurement
}

// A measurement prints its rows, given a fresh workspace. A missed target is an error.
type measurement func(w *workspace, name string, rounds int) error

var cases = []benchCase{
	// These come first: Linux counts the peak memory of this process in that of its children.
	{"deltas", manyDeltas},
	{"documents", manyDocuments},
	{"replay", replay},
	{"eval", manyTrials},
	{"promptfoo", besidePromptfoo},
	{"streams", concurrentStreams},
	{"streams-postgres", streamsOnPostgres},
	{"describe", within(8, func(w *workspace) (subject, baseline invocation) {
		return w.fruxon("describe", "agents", "draft", "run").printing(`"agents draft run"`), w.empty()
	})},
	{"validate", within(9, func(w *workspace) (subject, baseline invocation) {
		w.setUp("init", "project")
		return w.fruxon("agents", "draft", "validate", "--file", "project/assistant.agent.yaml").printing(`"valid":true`), w.empty()
	})},
	{"official", besideOfficial},
	{"agents-sdk", besideAgentsSDK},
	{"tool-loops", toolLoops},
	{"long-session", atMost(40, longSession)},
	{"size", func(w *workspace, name string, _ int) error {
		binary, err := os.Stat(w.programs.fruxon)
		if err != nil {
			return err
		}
		return limitRow(name+" MB", float64(binary.Size())/1e6, 40)
	}},
	{"schema", within(9, func(w *workspace) (subject, baseline invocation) {
		w.setUp("init", "project")
		return w.fruxon("agents", "schema", "assistant").printing("user_query"), w.empty()
	})},
	{"scripted-run", within(15, func(w *workspace) (subject, baseline invocation) {
		w.setUp("init", "project")
		return w.fruxon("agents", "draft", "run", "assistant", "-p", "user_query=Hello").printing(`"model_source":"scripted"`), w.empty()
	})},
	{"one-call", within(25, oneCall)},
	// The ideal is 1. The rest allows for noise.
	{"silent-dbus", within(1.15, func(w *workspace) (subject, baseline invocation) {
		w.setUp("init", "project")
		schema := w.fruxon("agents", "schema", "assistant").printing("user_query")
		return schema.with("DBUS_SESSION_BUS_ADDRESS=unix:path=" + w.silentSocket()), schema
	})},
	{"pinned-npm", atMost(15, within(1.3, pinnedTool))},
	{"unused-tool", within(1.25, unusedTool)},
	{"confined", within(2, confinedCall)},
	{"million-runs", within(1.5, func(w *workspace) (subject, baseline invocation) {
		return w.listAmong(1_000_000), w.listAmong(1_000)
	})},
	{"million-stats", atMost(40, within(1.5, func(w *workspace) (subject, baseline invocation) {
		return w.statsAmong(1_000_000), w.statsAmong(1_000)
	}))},
	{"killed-replica", killedReplica},
	{"growth", growth},
}

// atMost spares a slow case most of the rounds.
func atMost(most int, measure measurement) measurement {
	return func(w *workspace, name string, rounds int) error { return measure(w, name, min(rounds, most)) }
}
