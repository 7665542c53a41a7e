package main

import (
	"errors"
	"os"
	"path/filepath"
)

// unusedTool times a run that declares a pinned tool and calls none of its
// functions, against the same run with no tool.
func unusedTool(w *workspace) (subject, baseline invocation) {
	w.setUp("init", "project")
	w.once(w.fruxon("tools", "add", "everything", "--from", pinnedPackage).withUserSettings())
	run := func(agent, tools string) invocation {
		file := filepath.Join(w.dir, agent+".yaml")
		body := "definition: {mcpServers: [" + tools + "], provider: {providerId: scripted, script: [{text: Done.}]}}"
		w.err = errors.Join(w.err, os.WriteFile(file, []byte(body), 0o600))
		return w.fruxon("agents", "draft", "run", "assistant", "--file", file, "--restore").printing("Done.")
	}
	// The first start fills the cache.
	w.once(w.fruxon("tools", "list", "everything").printing("get-sum"))
	return run("with", "everything"), run("without", "")
}
