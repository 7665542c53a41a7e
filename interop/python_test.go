//go:build interop

package interop

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// newCalc has an integration named calc, and a pip that knows only the folder wheels.
func newCalc(t *testing.T) *sandbox {
	t.Parallel()
	s := newSandbox(t)
	s.setenv("PIP_NO_INDEX", "1")
	s.setenv("PIP_FIND_LINKS", filepath.Join(s.home, "wheels"))
	s.fruxon(0, "integrations", "create", "--file", s.write("calc.yaml", `{id: calc,
  configMetadata: {parametersMetadata: [{name: rate, type: INTEGER, defaultValue: 3}]}}`))
	return s
}

// script stores the tool calc.f.
func (s *sandbox) script(wantExit int, codeTool object, parameters ...object) output {
	s.t.Helper()
	file := s.writeJSON("f.json", object{"id": "f", "parametersMetadata": parameters, "descriptor": object{"codeTool": codeTool}})
	return s.fruxon(wantExit, "tools", "create", "calc", "--file", file, "--replace")
}

type scriptCall struct {
	Status, Text string
	Structured   json.RawMessage
}

func (s *sandbox) callScript(wantExit int, flags ...string) (called scriptCall) {
	s.t.Helper()
	s.fruxon(wantExit, append([]string{"tools", "run", "calc", "--tool", "f", "--yes"}, flags...)...).decode(&called)
	return called
}

func (s *sandbox) approveScript(wantExit int) output {
	s.t.Helper()
	return s.fruxon(wantExit, "tools", "approve", "calc", "--tool", "f", "--yes")
}

func TestPythonArgumentsAreData(t *testing.T) {
	s := newCalc(t)
	s.script(0, object{"code": "print('noise')\nresult = [text, n * rate, tags, any, left, usual, tenant, key]"},
		object{"name": "text"}, object{"name": "n", "type": "INTEGER"}, object{"name": "tags", "type": "STRING_ARRAY"},
		object{"name": "any", "type": "JSON"}, object{"name": "left"}, object{"name": "usual", "defaultValue": "u"},
		object{"name": "key", "secret": true})
	called := s.callScript(0, "-p", "text=\"'''\nresult = 0 # {{n}} é", "-p", "n=9007199254740993", "-p", "tags=a", "-p", "tags=b,c",
		"-p", `any:="7"`, "-p", "key=only-for-this-test")
	const want = `["\"'''\nresult = 0 # {{n}} é",27021597764222979,["a","b,c"],"7",null,"u","local","[secret key]"]`
	if called.Text != want || called.Structured == nil {
		t.Errorf("got %+v, want %s", called, want)
	}
}

func TestPythonResultsAndFailures(t *testing.T) {
	s := newCalc(t)
	for _, test := range []struct {
		code, resultType string
		exit             int
		want             string
	}{
		{"import json\nresult = json.dumps({'a': 1})", "JSON", 0, `{"a":1}`},
		{"result = 1 > 0\nexit()", "BOOLEAN", 0, "true"},
		{"import dataclasses as d\n@d.dataclass\nclass P:\n  x: 'int'\nresult = d.asdict(P(1))", "", 0, `{"x":1}`},
		{"import threading, time\nthreading.Thread(target=time.sleep, args=[99]).start()\nresult = 'left'", "", 0, "left"},
		{"result = True", "INTEGER", 1, "has the type bool"},
		{"result = float('nan')", "JSON", 1, "is not JSON"},
		{"result = 'x' * (33 << 20)", "", 1, "larger than 32 MB"},
		{"x = 1", "", 1, "did not set the variable result"},
		{"print('so far')\nresult = 1 / 0", "", 1, "ZeroDivisionError: division by zero\nIts last output:\nso far"},
		{"result = input()", "", 1, "EOFError"},
		{"import os\nos._exit(0)", "", 1, "gave no result"},
		{"import pip", "", 1, "codeTool.packages"},
	} {
		s.script(0, object{"code": test.code, "resultType": test.resultType})
		wantContains(t, s.callScript(test.exit).Text, test.want)
	}
	s.script(0, object{"code": "import time\ntime.sleep(99)", "timeoutSeconds": 1})
	wantContains(t, s.callScript(1).Text, "time limit of 1s")
	wantContains(t, s.script(12, object{"code": "x = 1\nreturn x"}).stderr, "line 2")
}

func TestPythonIsConfined(t *testing.T) {
	s := newCalc(t)
	s.script(0, object{"code": "import os\nopen('note', 'w').write('kept')\nresult = [open('note').read(), sorted(os.environ)]"})
	wantContains(t, s.callScript(0).Text, `["kept",["HOME","LANG","TMPDIR"]]`)
	s.script(0, object{"code": "result = str(open(path, mode))"}, object{"name": "path"}, object{"name": "mode"})
	for path, mode := range map[string]string{"calc.yaml": "r", "fruxon/local.db": "r", "new.txt": "w"} {
		wantContains(t, s.callScript(1, "-p", "path="+filepath.Join(s.home, path), "-p", "mode="+mode).Text, "PermissionError")
	}

	var requests atomic.Int32
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = io.WriteString(w, "reached")
	}))
	defer api.Close()
	fetch := object{"code": fmt.Sprintf("import urllib.request\nresult = urllib.request.urlopen(%q).read().decode()", api.URL)}
	s.script(0, fetch)
	wantContains(t, s.callScript(1).Text, "codeTool.network")
	fetch["network"] = true
	s.script(0, fetch)
	s.fruxon(10, "tools", "run", "calc", "--tool", "f", "--yes")
	s.approveScript(0)
	wantContains(t, s.callScript(0).Text, "reached")
	if requests.Load() != 1 {
		t.Errorf("got %d requests, want only the approved one", requests.Load())
	}

	s.script(0, object{"code": "import time\ntime.sleep(99)", "timeoutSeconds": 1, "network": true})
	s.approveScript(0)
	wantContains(t, s.callScript(1).Status, "unknown")
}

func (s *sandbox) writeZip(name string, files map[string]string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for path, content := range files {
		file, err := archive.Create(path)
		must(s.t, err)
		_, err = io.WriteString(file, content)
		must(s.t, err)
	}
	must(s.t, archive.Close())
	return s.write(name, packed.String())
}

func (s *sandbox) writeWheel(name, code, metadata string) {
	info := name + "-1.0.dist-info/"
	s.writeZip("wheels/"+name+"-1.0-py3-none-any.whl", map[string]string{
		name + ".py":      code,
		info + "METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.0\n" + metadata,
		info + "WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "RECORD":   "",
	})
}

func TestPythonPackagesAreInstalledOnce(t *testing.T) {
	s := newCalc(t)
	s.writeWheel("parcel", "from postage import base\nprice = base * 2", "Requires-Dist: postage\n")
	s.writeWheel("postage", "base = 21", "")
	s.script(0, object{"code": "import parcel\nresult = parcel.price", "packages": []string{"parcel==1.0"}})
	s.approveScript(0)

	// A replica that lacks them installs them at its first call.
	must(t, os.RemoveAll(filepath.Join(s.home, "fruxon", "packages")))
	wantContains(t, s.callScript(0).Text, "42")
	must(t, os.RemoveAll(filepath.Join(s.home, "wheels")))
	s.script(0, object{"code": "import parcel\nopen(parcel.__file__, 'a')", "packages": []string{"parcel==1.0"}})
	wantContains(t, s.callScript(1).Text, "PermissionError")
	wantContains(t, s.script(0, object{"code": "result = 1", "packages": []string{"parcel==1.0", "postage"}}).stderr, "the package postage")
}

func TestPythonPackagesAreNeverBuilt(t *testing.T) {
	s := newCalc(t)
	built := filepath.Join(s.home, "built")
	source := s.writeZip("wheels/postage-1.0.zip", map[string]string{
		"postage-1.0/pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n",
		"postage-1.0/backend.py":     fmt.Sprintf("open(%q, 'w').close()\n", built),
	})
	s.writeWheel("parcel", "", "Requires-Dist: postage @ file://"+source+"\n")
	s.script(0, object{"code": "result = 1", "packages": []string{"postage"}})
	wantContains(t, s.approveScript(11).stderr, "needs a wheel")
	s.script(0, object{"code": "result = 1", "packages": []string{"parcel"}})
	wantContains(t, s.approveScript(14).stderr, "only wheels are installed")
	if _, err := os.Stat(built); err == nil {
		t.Error("a package's build ran")
	}
	s.fruxon(10, "tools", "run", "calc", "--tool", "f")
}

func TestPythonToolsRecordAndReplay(t *testing.T) {
	s := newCalc(t)
	s.script(0, object{"code": "result = 'costs %d' % (kg * rate)"}, object{"name": "kg", "type": "INTEGER"})
	s.fruxon(0, "apply", s.writeJSON("clerk.agent.json", object{"id": "clerk", "definition": scripted("calc", turn(call("f", object{"kg": 14})))}))
	wantContains(t, s.fruxon(0, "agents", "draft", "run", "clerk").stdout, "costs 42")
	scenario := s.write("clerk.test.yaml", `{agent: clerk, steps: [turn: {as: tester, text: Hi}], expect: [tool_called: f]}`)
	s.fruxon(0, "agents", "sandbox", "test", scenario, "--record")
	recording, err := os.ReadFile(strings.Replace(scenario, ".test.", ".recording.", 1))
	must(t, err)
	wantContains(t, string(recording), "costs 42")
	s.setenv("FRUXON_PYTHON", filepath.Join(s.home, "none"))
	wantContains(t, s.fruxon(0, "agents", "sandbox", "test", scenario, "--transcripts").stdout, "costs 42")
}

func TestPythonToolsWithTheOfficialClient(t *testing.T) {
	t.Parallel()
	team := newServedTeam(t, filepath.Join(officialBin(t), "fruxon"))
	official := func(wantExit int, line string) output {
		t.Helper()
		return team.run(wantExit, team.command(team.client, strings.Fields(line)...))
	}
	const tool = `{"id": "f", "parametersMetadata": [{"name": "n", "type": "INTEGER"}], "descriptor": {"codeTool": {"code": %q}}}`
	team.fruxon(0, "integrations", "create", "--file", team.write("calc.json", `{"id": "calc"}`))
	team.write("first.json", fmt.Sprintf(tool, "result = 0"))
	team.write("second.json", fmt.Sprintf(tool, "result = {'share': 84 // n, 'other': 1}"))
	official(0, "tools create calc --file first.json")
	official(0, "tools update calc f --python --file second.json")
	wantContains(t, official(0, "tools get calc --tool f").stdout, "84 // n")
	got := strings.Join(strings.Fields(official(0, "tools run calc --tool f -p n=2 --result-select share").stdout), "")
	wantContains(t, got, `{"response":{"share":42}}`)
	wantContains(t, official(12, "tools run calc --tool f -p n=0").stderr, "ZeroDivisionError")
}
