package python

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/redact"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/confine"
	"fruxon/internal/tool/httpapi"
	"fruxon/internal/tool/process"
)

const (
	longestAnswer    = 32 << 20
	longestStructure = 64 << 10 // Of a larger result, only the text is kept.
	longestFailure   = 4 << 10
)

//go:embed runner.py
var runner string

// request is what runner.py reads. Arguments are data in it, and never part of the code.
type request struct {
	Code        string         `json:"code"`
	CompileOnly bool           `json:"compileOnly"`
	Variables   httpapi.Values `json:"variables"`
	Packages    string         `json:"packages"` // A folder.
	ResultType  string         `json:"resultType"`
	network     bool
	limit       time.Duration
}

// answer is what runner.py writes.
type answer struct {
	Text    string `json:"text"`
	IsJSON  bool   `json:"isJSON"`
	Failure string `json:"failure"`
}

// unanswered is the failure of a script that was started, and gave no answer.
type unanswered struct{ error }

// CheckSyntax compiles the script, and runs none of it. Where no script can run, it finds nothing.
func (h *Host) CheckSyntax(ctx context.Context, tool Tool) error {
	got, _ := h.exchange(ctx, request{Code: tool.Descriptor.CodeTool.Code, CompileOnly: true, limit: startLimit}, io.Discard)
	if got.Failure == "" {
		return nil
	}
	return exitcode.New(exitcode.Validation, "invalid_script", "The code is not valid Python:\n%s", end(got.Failure)).
		WithHint("Correct it. Its arguments are variables, and it sets the variable result in place of a return.")
}

// Call runs the script once. Its packages and its network must have been approved.
func (h *Host) Call(ctx context.Context, tool Tool, settings httpapi.Values, arguments json.RawMessage) httpapi.Result {
	var given httpapi.Values
	if json.Unmarshal(arguments, &given) != nil {
		return httpapi.Result{Text: "The script did not run: the arguments are not a JSON object.", IsError: true}
	}
	variables := httpapi.Pick(tool.ParametersMetadata, given)
	secrets := redact.New(httpapi.SecretArguments(tool.ParametersMetadata, given)...)
	all := httpapi.Values{}
	maps.Copy(all, settings)
	maps.Copy(all, variables)

	script := tool.Descriptor.CodeTool
	var got answer
	var printed process.Output
	folder, err := h.packagesOf(ctx, tool)
	if err == nil {
		got, err = h.exchange(ctx, request{
			Code: script.Code, Variables: all, Packages: folder, ResultType: script.ResultType, network: script.Network, limit: tool.timeout(),
		}, &printed)
	}
	switch {
	case errors.As(err, new(unanswered)):
		text := fmt.Sprintf("The script gave no result: %v.%s", err, printed.Sentence(secrets))
		return httpapi.Result{Text: text, IsError: true, Unknown: tool.mayWrite()}
	case err != nil:
		cause := exitcode.From(err)
		return httpapi.Result{Text: strings.TrimSpace("The script did not run. " + cause.Message + " " + cause.Hint), IsError: true}
	case got.Failure != "":
		text := end(secrets.AnyEscaping(got.Failure)) + "\n" + tool.advice(got.Failure) + strings.TrimSpace(printed.Sentence(secrets))
		return httpapi.Result{Text: strings.TrimSpace(text), IsError: true}
	}
	result := httpapi.Result{Text: secrets.AnyEscaping(got.Text)}
	if got.IsJSON && len(result.Text) <= longestStructure && json.Valid([]byte(result.Text)) {
		result.Structured = json.RawMessage(result.Text)
	}
	return result
}

// advice names the limit of ours that a failure may come from.
func (t Tool) advice(failure string) string {
	says := func(words string) bool { return strings.Contains(failure, words) }
	switch {
	case says("ModuleNotFoundError"):
		return "A script has the standard library, and what codeTool.packages lists.\n"
	case !t.Descriptor.CodeTool.Network && (says("socket") || says("ConnectionError") || says("URLError")):
		return "A script has no network, unless codeTool.network is true.\n"
	}
	return ""
}

// end keeps the part of a traceback that names the fault.
func end(failure string) string {
	if len(failure) <= longestFailure {
		return failure
	}
	return "…" + strings.ToValidUTF8(failure[len(failure)-longestFailure:], "")
}

// exchange is the only place that hands a script to Python.
func (h *Host) exchange(ctx context.Context, asked request, printed io.Writer) (answer, error) {
	python, err := h.interpreter(ctx)
	if err != nil {
		return answer{}, err
	}
	policy := confine.Policy{Network: asked.network}
	if asked.Packages != "" {
		policy.Read = []string{asked.Packages}
	}
	lines := make(chan []byte, 1)
	spec, release, err := confine.Wrap(process.Spec{
		// -I and -S keep the machine's own packages and settings out.
		Path: python.Program, Args: []string{"-I", "-S", "-B", "-u", "-X", "utf8", "-c", runner}, Env: []string{"LANG=C.UTF-8"},
		ReadStdout: func(from io.Reader) {
			line, _ := bufio.NewReader(io.LimitReader(from, longestAnswer)).ReadBytes('\n') // A part of one is no JSON.
			lines <- line
			_, _ = io.Copy(io.Discard, from)
		},
		ReadStderr: func(from io.Reader) { _, _ = io.Copy(printed, from) },
	}, policy, h.home)
	if err != nil {
		return answer{}, err
	}
	defer release()
	child, err := process.Start(spec)
	if err != nil {
		return answer{}, err
	}
	defer child.Stop()
	go func() { _, _ = child.Write(append(jsontext.Of(asked), '\n')) }() // If it has ended, its answer is missing too.

	ctx, cancel := context.WithTimeoutCause(ctx, asked.limit, fmt.Errorf("its time limit of %s passed", asked.limit))
	defer cancel()
	var line []byte
	select {
	case <-ctx.Done():
		return answer{}, unanswered{context.Cause(ctx)}
	case line = <-lines:
	}
	if len(line) == longestAnswer {
		return answer{Failure: fmt.Sprintf("The script ran to its end, but its result is larger than %d MB.", longestAnswer>>20)}, nil
	}
	var got answer
	if json.Unmarshal(line, &got) != nil {
		child.Stop()
		return answer{}, unanswered{fmt.Errorf("it ended with %s", child.ExitStatus())}
	}
	return got, nil
}
