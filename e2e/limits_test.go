//go:build unix && !race

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The tests of limits run fruxon under a cap on its memory, at which it dies.
// The race detector needs far more than any cap, so they are not built for it.

const mebibyte = 1 << 20

// trial is a shell line, run among files in a new workspace, and what must come of it.
type trial struct {
	files map[string]string
	env   []string
	line  string
	capMB int
	exit  int
	want  string // In stdout or stderr.
}

const echoAgent = `id: echo
parametersMetadata: [{name: text}, {name: data, type: JSON}, {name: count, type: INTEGER}]
definition: {userPrompt: {template: "{{text}}{{data}}{{count}}"}, provider: {providerId: scripted, script: [{text: Done.}]}}`

func (c trial) run(t *testing.T) {
	t.Helper()
	work := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(work, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("echo.agent.yaml", echoAgent)
	for name, text := range c.files {
		write(name, text)
	}
	script := fmt.Sprintf("{ fruxon init && fruxon apply echo.agent.yaml; } >/dev/null || exit 99; ulimit -d %d; %s", c.capMB<<10, c.line)
	var stdout, stderr strings.Builder
	shell := exec.CommandContext(t.Context(), "sh", "-ec", script)
	// The cap counts each thread's stack, so their number must not follow the machine.
	shell.Dir, shell.Env, shell.Stdout, shell.Stderr = work, append(append(environment(work), "GOMAXPROCS=2"), c.env...), &stdout, &stderr
	if err := shell.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	if exit := shell.ProcessState.ExitCode(); exit != c.exit || !strings.Contains(stdout.String()+stderr.String(), c.want) {
		t.Errorf("%s\nexit %d, want %d and %s\nstdout: …%s\nstderr: %.600s", c.line, exit, c.exit, c.want, stdout.String()[max(0, stdout.Len()-1200):], &stderr)
	}
}

func runTrials(t *testing.T, trials map[string]trial) {
	for name, c := range trials {
		t.Run(name, c.run)
	}
}

func reason(name string) string { return `"reason":"` + name + `"` }

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func zeros(count int) string { return "[" + strings.Repeat("0,", count-1) + "0]" }

// aliasBomb has ten to the power of levels values.
func aliasBomb(levels int) string {
	text := "data:\n- &a0 x\n"
	for level := range levels {
		text += fmt.Sprintf("- &a%d [%s]\n", level+1, strings.Repeat(fmt.Sprintf("*a%d,", level), 10))
	}
	return text
}

func TestEndlessFilesAreRefused(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		"fruxon agents draft validate --file /dev/zero",
		"fruxon agents draft push echo --file - </dev/zero",
		"fruxon agents validate echo --params /dev/zero",
		"fruxon agents validate echo -p text=@/dev/zero",
		"yes | fruxon agents validate echo --stdin",
		"ln -s /dev/zero a.agent.md; fruxon apply a.agent.md",
		"ln -s /dev/zero a.test.yaml; fruxon agents sandbox test a.test.yaml",
		"echo '{agent: echo, steps: [turn: {text: Hi}], expect: [outcome: replied]}' >a.test.yaml; ln -s /dev/zero a.recording.yaml; fruxon agents sandbox test a.test.yaml",
		"fruxon datasets create d --file /dev/zero",
		"ln -s /dev/zero fruxon.lock; fruxon tools lock",
		"fruxon tools import - </dev/zero",
		"fruxon tools add kit --command testserver --env KEY; fruxon tools secret set kit KEY --stdin </dev/zero",
		"fruxon triggers create --file /dev/zero",
		"fruxon api POST agents --file /dev/zero --yes",
	} {
		trial{line: line, capMB: 250, exit: 12, want: "larger than the limit of 16 MiB"}.run(t)
	}
	trial{line: `mkdir project; tr '\0' ' ' </dev/zero | fruxon mcp serve --dir project`, capMB: 400, exit: 12, want: reason("mcp_protocol")}.run(t)
}

func TestFilesBeyondALimitAreRefused(t *testing.T) {
	t.Parallel()
	refused := func(name, text, line, want string) trial {
		return trial{files: map[string]string{name: text}, line: line, capMB: 300, exit: 12, want: want}
	}
	params := func(name, text, why string) trial {
		return refused(name, text, "fruxon agents validate echo --params "+name, reason(why))
	}
	dataset := func(name, text, why string) trial {
		return refused(name, text, "fruxon datasets create d --file "+name, reason(why))
	}
	const many = 7 * mebibyte
	repeating := strings.Replace(echoAgent, "{{text}}", strings.Repeat("{{text}}", 10_000), 1)
	prompt := refused("a.yaml", repeating, "fruxon agents draft run echo --file a.yaml -p text=@text", reason("prompt_too_large"))
	prompt.files["text"] = strings.Repeat("x", mebibyte)
	runTrials(t, map[string]trial{
		"one byte over":  refused("a", strings.Repeat("x", 16*mebibyte+1), "fruxon agents validate echo -p text=@a", reason("file_too_large")),
		"one level over": params("a.json", `{"data":`+nested(200)+"}", "too_deep"),
		"and in YAML":    params("a.yaml", "data: "+nested(200), "too_deep"),
		"deep JSON":      params("a.json", nested(many), "too_deep"),
		"deep YAML":      params("a.yaml", "data: "+nested(500_000), "too_deep"),
		"deep pair":      refused("a", nested(201), `fruxon agents validate echo -p "data:=$(cat a)"`, reason("too_deep")),
		"deep text":      refused("a", nested(9000), "fruxon agents validate echo -p data=@a", reason("too_deep")),
		"wide JSON":      params("a.json", zeros(many), "too_many_values"),
		"wide YAML":      params("a.yaml", zeros(many), "too_many_values"),
		"long YAML":      params("a.yaml", strings.Repeat("-\n", many), "too_many_values"),
		"wide text":      refused("a", zeros(many), "fruxon agents validate echo -p data=@a", reason("too_many_values")),
		"aliases":        params("a.yaml", aliasBomb(12), "too_many_aliases"),
		"long aliases":   params("a.yaml", "a: &a "+strings.Repeat("x", mebibyte)+"\nb: ["+strings.Repeat("*a,", 10_000)+"]", "too_many_aliases"),
		"long number":    refused("a", strings.Repeat("7", many), "fruxon agents validate echo -p count=@a", `"code":"wrong_type"`),
		"frontmatter":    refused("a.agent.md", "---\nname: a\n"+strings.Repeat(" b\n", 5*mebibyte), "fruxon apply a.agent.md", "within 64 KiB"),
		"samples":        dataset("a.jsonl", strings.Repeat(`{"a":1}`+"\n", 900_000), "too_many_samples"),
		"rows":           dataset("a.csv", "a,expected\n"+strings.Repeat("1,2\n", 10_001), "too_many_samples"),
		"cells":          dataset("a.csv", strings.Repeat("a,", many), "too_many_values"),
		"wide sample":    dataset("a.jsonl", `{"a":`+zeros(many)+"}", "too_many_values"),
		"filled prompt":  prompt,
		"findings": refused("a.json", `{"definition":{"tools":[`+strings.Repeat("{},", 20_000)+"{}]}}",
			`fruxon agents draft validate --file a.json --jq '.errors | "listed \(map(select(.code == "missing_tool_key")) | length)."'`, "listed 10000."),
	})
}

func TestFilesJustUnderALimitWork(t *testing.T) {
	t.Parallel()
	runs := func(name, text, options string, capMB int) trial {
		return trial{files: map[string]string{name: text}, line: "fruxon agents draft run echo " + options, capMB: capMB, want: `"type":"done"`}
	}
	valid := func(name, text string, capMB int) trial {
		return trial{files: map[string]string{name: text}, line: "fruxon agents validate echo --params " + name, capMB: capMB, want: `"valid":true`}
	}
	runTrials(t, map[string]trial{
		"size":        runs("a", strings.Repeat("sixteen bytes, \n", mebibyte), "-p text=@a", 900),
		"JSON depth":  runs("a.json", `{"data":`+nested(199)+"}", "--params a.json", 250),
		"YAML depth":  runs("a.yaml", "data: "+nested(199), "--params a.yaml", 250),
		"aliases":     runs("a.yaml", aliasBomb(4), "--params a.yaml", 250),
		"JSON values": valid("a.json", `{"data":`+zeros(999_999)+"}", 900),
		"YAML values": valid("a.yaml", "data: "+zeros(999_999), 900),
		"samples": {
			files: map[string]string{"a.csv": "text,expected\n" + strings.Repeat("Hello,Hi\n", 10_000)},
			line:  "fruxon datasets create d --file a.csv", capMB: 250, want: `"sampleCount":10000`,
		},
	})
}
