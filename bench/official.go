package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const (
	officialRounds = 20
	startUpAim     = 1.0 / 25
	mainLoopAim    = 1.0 / 20

	echoAgent = `id: echo
parametersMetadata: [{name: q, type: STRING, required: true}]
definition: {userPrompt: {template: "{{param.q}}"}, provider: {providerId: scripted, script: [text: Hello.]}}
`
	// checkedBody is valid for both clients: the official one wants a provider config.
	checkedBody = `{"parametersMetadata": [{"name": "q", "type": "STRING", "required": true}],
 "definition": {"systemPrompt": {"template": "Be brief."}, "userPrompt": {"template": "{{param.q}}"},
  "provider": {"providerId": "openai", "model": "any", "tenantConfigId": "00000000-0000-4000-8000-000000000000"}}}`
)

// Its describe crashes with the newest typer.
var officialPackages = []string{"fruxon==2.0.2", "typer==0.20.0", "click==8.3.0"}

// besideOfficial gives both clients the same command lines and one server. Its ratios are aims.
func besideOfficial(w *workspace, name string, rounds int) error {
	w.setUp("init")
	w.write("echo.agent.yaml", echoAgent)
	w.write("body.json", checkedBody)
	w.setUp("apply", "echo.agent.yaml")
	official := w.pythonProgram("fruxon", officialPackages)
	server := w.serve()
	if w.err != nil {
		return w.err
	}
	defer server.stop()
	// Without the last three, the official client would reach its vendor, its registry and the keychain.
	env := []string{"FRUXON_BASE_URL=" + server.URL, "FRUXON_WORKSPACE=team", "FRUXON_TOKEN=" + server.Token, "FRUXON_NO_TELEMETRY=1", "FRUXON_NO_UPDATE_CHECK=1", "FRUXON_NO_KEYRING=1"}
	client := func(program, line string) invocation { return w.program(program, strings.Fields(line)...).with(env...) }
	compare := func(ours, theirs, want string) [2]cost {
		pair := [2]invocation{client(w.programs.fruxon, ours).printing(want), client(official, theirs).printing(want)}
		costs, err := medians(pair, 2, min(rounds, officialRounds))
		w.err = errors.Join(w.err, err)
		return costs
	}
	// The official describe takes no path.
	describe := compare("describe agents draft run", "describe", "agents draft run")
	const check = "agents draft validate echo --file body.json"
	validate := compare(check, check, `"valid"`)
	w.once(client(official, "agents draft pull echo")) // It runs no draft that it has not pulled.
	var ours, theirs float64
	for _, step := range [][2]string{{"agents schema echo", `"q"`}, {"agents validate echo -p q=Hi", `"valid"`}, {"agents draft run echo -p q=Hi", "Hello."}} {
		costs := compare(step[0], step[0], step[1])
		ours, theirs = ours+milliseconds(costs[0].time), theirs+milliseconds(costs[1].time)
	}
	if w.err != nil {
		return w.err
	}
	aim(name+" describe", milliseconds(describe[0].time), milliseconds(describe[1].time), startUpAim)
	aim(name+" validate", milliseconds(validate[0].time), milliseconds(validate[1].time), startUpAim)
	aim(name+" loop", ours, theirs, mainLoopAim)
	return nil
}

// pythonProgram installs packages in .cache, once, and returns a program's path. pip compiles their bytecode, as it would for any user.
func (w *workspace) pythonProgram(program string, packages []string) string {
	dir, err := filepath.Abs(filepath.Join(".cache", "bench", strings.Join(packages, "+")))
	w.err = errors.Join(w.err, err)
	marker := filepath.Join(dir, ".complete")
	if _, err := os.Stat(marker); err != nil {
		w.once(w.program("python3", "-m", "venv", dir).withUserSettings())
		w.once(w.program(filepath.Join(dir, "bin", "pip"), append([]string{
			"install", "--only-binary", ":all:", "--no-input", "--disable-pip-version-check",
		}, packages...)...).withUserSettings())
		if w.err == nil {
			w.err = os.WriteFile(marker, nil, 0o600)
		}
	}
	return filepath.Join(dir, "bin", program)
}
