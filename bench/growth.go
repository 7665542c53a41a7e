package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/model/provider/providertest"
)

const (
	growthRounds = 5
	weighings    = 3
	// Ten is in step with the input, and a hundred is quadratic. The rest allows for sorting, caches and noise.
	growthTarget = 15
	// eagerCollection keeps the peak close to what is in use. By default, garbage hides the few MB of a usual input.
	eagerCollection = "GOGC=10"
	// spareMB of an input fit in the heap that any process has, and so never show in its peak.
	spareMB = 4
)

// A growing input has n units, and goes in files whose names hold n.
var growingInputs = []struct {
	name    string
	usual   int
	prepare func(w *workspace, n int) invocation
}{
	{"json", 900, func(w *workspace, n int) invocation { return w.validating(n, "json") }},
	{"yaml", 900, func(w *workspace, n int) invocation { return w.validating(n, "yaml") }},
	{"prompt", 40_000, largePrompt},
	{"params", 3000, manyParameters},
	{"steps", 40, manySteps},
	{"dataset", 1000, largeDataset},
	{"result", 1_500_000, largeToolResult},
	{"line", 2_000_000, longStreamLine},
	{"arguments", 15_000, streamedArguments},
}

// growth gives each input a workspace of its own, as some commands read every agent file in their folder.
func growth(shared *workspace, name string, rounds int) (missed error) {
	server := shared.build("fruxon/interop/testdata/testserver")
	if shared.err != nil {
		return shared.err
	}
	for _, input := range growingInputs {
		one := benchCase{name + " " + input.name, func(w *workspace, label string, rounds int) error {
			w.setUp("init")
			w.setUp("tools", "add", "kit", "--command", server)
			sizes := []invocation{input.prepare(w, 1), input.prepare(w, input.usual), input.prepare(w, 10*input.usual)}
			if w.err != nil {
				return w.err
			}
			return compareSizes(label, sizes, min(rounds, growthRounds))
		}}
		missed = errors.Join(missed, one.report(shared.programs, rounds))
	}
	return missed
}

// compareSizes holds ten times an input against the input itself, each less what an input of one unit costs.
func compareSizes(label string, sizes []invocation, rounds int) error {
	times := make([][]time.Duration, len(sizes))
	peaks := make([][]float64, len(sizes))
	for range rounds {
		for i, size := range sizes {
			timed, err := size.run()
			if err != nil {
				return err
			}
			times[i] = append(times[i], timed.time)
			if len(peaks[i]) == weighings {
				continue
			}
			forgetPeak()
			weighed, err := size.with(eagerCollection).run()
			if err != nil {
				return err
			}
			peaks[i] = append(peaks[i], weighed.peakMB)
		}
	}
	extraTime := func(size int) float64 { return milliseconds(max(median(times[size])-median(times[0]), 1)) }
	// A late collection only ever adds to a peak, so the lowest is the truest.
	extraMB := func(size int) float64 { return max(slices.Min(peaks[size])-slices.Min(peaks[0]), 0) + spareMB }
	return errors.Join(row(label, extraTime(2), extraTime(1), growthTarget), row(label+" MB", extraMB(2), extraMB(1), growthTarget))
}

// forgetPeak keeps Linux from counting this process's past in its next child's peak.
func forgetPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // Other systems have no need of it.
}

// numbered repeats a piece n times, with each # as its number.
func numbered(n int, piece, separator string) string {
	pieces := make([]string, n)
	for i := range pieces {
		pieces[i] = strings.ReplaceAll(piece, "#", fmt.Sprint(i))
	}
	return strings.Join(pieces, separator)
}

func (w *workspace) input(n int, name, text string) string {
	name = fmt.Sprintf("%d-%s", n, name)
	w.write(name, text)
	return name
}

const saysDone = `"provider":{"providerId":"scripted","script":[{"text":"Done."}]}`

// deploy makes an agent of the given keys, and returns its id.
func (w *workspace) deploy(n int, name, keys string) string {
	id := fmt.Sprintf("%s-%d", name, n)
	w.setUp("apply", w.input(n, name+".agent.json", fmt.Sprintf(`{"id":%q,%s}`, id, keys)))
	return id
}

func (w *workspace) running(agent string, options ...string) invocation {
	return w.fruxon(append([]string{"agents", "draft", "run", agent}, options...)...).printing(`"tool_errors":0,"missing_tools":[]`)
}

// validating lints a body with n each of parameters, slots and tools, and three times as many findings.
func (w *workspace) validating(n int, format string) invocation {
	body := fmt.Sprintf(`{"parametersMetadata":[%s],"slots":[%s],"definition":{%s,"userPrompt":{"template":%q},"tools":[%s]}}`,
		numbered(n, `{"name":"used#"},{"name":"unused#","descr":"Not a key."}`, ","), numbered(n, `{"name":"slot#"}`, ","), saysDone, numbered(n, "{{used#}}", " "),
		numbered(n, `{"toolKey":{"integrationId":"tool#","id":"f"},"humanApproval":{"slotName":"other#"},"pinnedParameters":[{"name":"a","value":"{{used#}}"}]}`, ","))
	text, err := document.Encode("."+format, []byte(body))
	w.err = errors.Join(w.err, err)
	return w.fruxon("agents", "draft", "validate", "--file", w.input(n, "body."+format, string(text))).printing(fmt.Sprintf("unused%d", n-1))
}

func largePrompt(w *workspace, n int) invocation {
	prompt := w.input(n, "prompt.md", numbered(n, "Rule # holds for {{name}}.", "\n"))
	return w.running(w.deploy(n, "prompt", fmt.Sprintf(`"parametersMetadata":[{"name":"name"}],"definition":{%s,"systemPrompt":{"file":%q}}`, saysDone, prompt)), "-p", "name=Ada")
}

func manyParameters(w *workspace, n int) invocation {
	agent := w.deploy(n, "params", fmt.Sprintf(`"parametersMetadata":[%s],"definition":{%s}`, numbered(n, `{"name":"p#"}`, ","), saysDone))
	return w.running(agent, "--params", w.input(n, "params.yaml", numbered(n, "p#: value #", "\n")))
}

// manySteps has no history, which would grow with each step as a request does.
func manySteps(w *workspace, n int) invocation {
	agent := w.deploy(n, "steps", `"definition":{"sessionConfig":{"enabled":false},`+saysDone+"}")
	steps := numbered(n, "- {turn: {text: Question#}, expect: [reply_contains: Done]}", "\n")
	return w.fruxon("agents", "sandbox", "test", w.input(n, "steps.test.yaml", "agent: "+agent+"\nsteps:\n"+steps)).printing(allPassed(1))
}

func largeDataset(w *workspace, n int) invocation {
	file := w.input(n, "samples.csv", "question,expected\n"+numbered(n, `"Where is order #, please? `+strings.Repeat("It is late. ", 50)+`",Order # has shipped.`, "\n"))
	// A name serves once, so the shell's process id goes in it.
	return w.program("/bin/sh", "-c", `exec "$0" datasets create "d$$" --file "$1"`, w.programs.fruxon, file).printing(fmt.Sprintf(`"sampleCount":%d`, n))
}

func largeToolResult(w *workspace, n int) invocation {
	script := fmt.Sprintf(`[{"toolCalls":[{"name":"big","arguments":{"bytes":%d}}]},{"text":"Done."}]`, n)
	return w.running(w.deploy(n, "result", `"definition":{"mcpServers":["kit"],"provider":{"providerId":"scripted","script":`+script+"}}"))
}

func longStreamLine(w *workspace, n int) invocation {
	return w.streaming(n, "line", providertest.Events(deltaOf(`"content":"`+strings.Repeat("x", n)+`"`)))
}

// streamedArguments cuts at each brace, where a piece could also be the start of another call.
func streamedArguments(w *workspace, n int) invocation {
	piece := func(more, text string) string {
		return providertest.Events(deltaOf(fmt.Sprintf(`"tool_calls":[{"index":0,"function":{%s"arguments":%s}}]`, more, jsontext.Of(text))))
	}
	return w.streaming(n, "arguments", piece(`"name":"kit__sleep",`, `{"note":"`)+strings.Repeat(piece("", "{a formula}"), n)+piece("", `"}`))
}

func deltaOf(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

// streaming runs an agent whose model sends these events, from a file so that this process stays small.
func (w *workspace) streaming(n int, name, events string) invocation {
	file := filepath.Join(w.dir, w.input(n, name+".sse", events+providertest.Events("[DONE]")))
	model := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		if afterCall := mentions(request, `"role":"tool"`); afterCall {
			fmt.Fprint(out, providertest.Events(deltaOf(`"content":"Done."`), "[DONE]"))
		} else {
			http.ServeFile(out, request, file)
		}
	}))
	w.cleanups = append(w.cleanups, func() error { model.Close(); return nil })
	return w.running(w.deploy(n, name, `"definition":{"mcpServers":["kit"],"provider":{"providerId":"openai","model":"fake-model"}}`)).with(modelAt(model.URL)...)
}

func mentions(request *http.Request, text string) bool {
	body, _ := io.ReadAll(request.Body) // A request that broke off fails its run.
	return bytes.Contains(body, []byte(text))
}
