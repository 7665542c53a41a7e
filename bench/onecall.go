package main

import (
	"net/http/httptest"
	"sync/atomic"
)

// oneCall times the commonest job: a process that makes two model turns, and starts an MCP server for one call.
func oneCall(w *workspace) (subject, baseline invocation) {
	model := httptest.NewServer(oneCallModel(new(atomic.Int64)))
	w.cleanups = append(w.cleanups, func() error { model.Close(); return nil })
	env := modelAt(model.URL)
	w.setUp("init")
	w.setUp("tools", "add", "kit", "--command", w.build("./interop/testdata/testserver"), "--read-only", "echo")
	w.write("desk.agent.yaml", warmAgent)
	w.once(w.fruxon("apply", "desk.agent.yaml").with(env...))
	return w.fruxon("agents", "draft", "run", "desk").with(env...).printing(`"status":"succeeded","result":{"text":"` + echoed), w.empty()
}
