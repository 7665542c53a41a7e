package main

// A benchCase passes if subject's median time is at most target times baseline's.
type benchCase struct {
	name   string
	target float64
	// prepare sets up a fresh workspace, untimed, and returns what to time.
	prepare func(w *workspace) (subject, baseline invocation)
}

var cases = []benchCase{
	{"describe", 8, func(w *workspace) (subject, baseline invocation) {
		return w.fruxon("describe", "agents", "draft", "run").printing(`"agents draft run"`), w.empty()
	}},
	{"schema", 9, func(w *workspace) (subject, baseline invocation) {
		w.setUp("init", "project")
		return w.fruxon("agents", "schema", "assistant").printing("user_query"), w.empty()
	}},
	{"scripted-run", 15, func(w *workspace) (subject, baseline invocation) {
		w.setUp("init", "project")
		return w.fruxon("agents", "draft", "run", "assistant", "-p", "user_query=Hello").printing(`"model_source":"scripted"`), w.empty()
	}},
	// The ideal is 1. The rest allows for noise.
	{"silent-dbus", 1.15, func(w *workspace) (subject, baseline invocation) {
		w.setUp("init", "project")
		schema := w.fruxon("agents", "schema", "assistant").printing("user_query")
		return schema.with("DBUS_SESSION_BUS_ADDRESS=unix:path=" + w.silentSocket()), schema
	}},
	{"pinned-npm", 1.3, pinnedTool},
	{"unused-tool", 1.25, unusedTool},
	{"million-runs", 1.5, func(w *workspace) (subject, baseline invocation) {
		return w.listAmong(1_000_000), w.listAmong(1_000)
	}},
}
