//go:build interop

package interop

import (
	"encoding/json"
	"strings"
)

type object = map[string]any

// deploy creates an agent that takes the parameter user_query as its prompt.
func (s *sandbox) deploy(id string, definition object) {
	s.t.Helper()
	definition["userPrompt"] = object{"template": "{{param.user_query}}"}
	body := object{
		"parametersMetadata": []object{{"name": "user_query", "type": "STRING", "required": true}},
		"definition":         definition,
	}
	s.fruxon(0, "agents", "create", "--file", s.writeJSON(id+".json", object{"id": id}))
	s.fruxon(0, "agents", "revisions", "create", id, "--file", s.writeJSON(id+".body.json", body))
}

func (s *sandbox) writeJSON(name string, value any) string {
	s.t.Helper()
	content, err := json.Marshal(value)
	must(s.t, err)
	return s.write(name, string(content))
}

// ask runs an agent to its end.
func (s *sandbox) ask(wantExit int, id, question string, flags ...string) stream {
	s.t.Helper()
	return s.fruxon(wantExit, append([]string{"agents", "draft", "run", id, "-p", "user_query=" + question}, flags...)...).stream()
}

// scripted defines an agent whose model makes each turn's calls at once, then stops.
func scripted(tool string, turns ...[]object) object {
	var script []object
	for _, calls := range turns {
		script = append(script, object{"toolCalls": calls})
	}
	return object{
		"provider":   object{"providerId": "scripted", "script": append(script, object{"text": "Done."})},
		"mcpServers": []string{tool},
	}
}

func turn(calls ...object) []object { return calls }

func call(function string, arguments object) object {
	return object{"name": function, "arguments": arguments}
}

// storeSecret gives a tool's declared variable its value.
func (s *sandbox) storeSecret(tool, name, value string) {
	s.t.Helper()
	cmd := s.command(build(s.t, "./cmd/fruxon"), "tools", "secret", "set", tool, name, "--stdin")
	cmd.Stdin = strings.NewReader(value)
	s.run(0, cmd)
}
