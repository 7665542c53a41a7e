package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/process"
)

const longestScriptOutput = longestMessage

// scriptFunctions offers a tool file's functions. Nothing runs before a call.
func (s *server) scriptFunctions() (functions []Function) {
	for _, script := range s.tool.Scripts() {
		functions = append(functions, Function{
			Tool: s.tool.Name, Name: script.Name, ReadOnly: script.ReadOnly,
			Description: s.secrets.Document(script.Description), InputSchema: s.secrets.JSON(script.InputSchema()),
		})
	}
	return functions
}

func (s *server) isScripts() bool { return len(s.tool.Scripts()) > 0 }

// runScript starts the function's program once, with the arguments on its stdin.
func (s *server) runScript(ctx context.Context, offered Function, arguments json.RawMessage) Result {
	// No server stands between the model and a script to do this.
	if err := offered.CheckArguments(arguments); err != nil {
		return failedResult("The arguments do not fit %s: %s. %s", offered.Name, s.secrets.Document(err.Error()), notSent)
	}
	if !s.beginScript() {
		return failedResult("The tool %s is not running. %s", s.tool.Name, notSent)
	}
	defer s.scripts.Done()
	limited, cancel := context.WithTimeout(ctx, s.limits.call)
	defer cancel()
	defer context.AfterFunc(s.alive, cancel)()

	scripts := s.tool.Scripts()
	command := scripts[slices.IndexFunc(scripts, func(script catalog.Script) bool { return script.Name == offered.Name })].Command
	var stderr process.Output
	printed := make(chan []byte, 1)
	spec, err := s.tool.ConfinedWith(&s.scratch, process.Spec{
		Path: command.Program, Args: command.Args, Dir: command.Dir, Env: s.grant.Env,
		ReadStdout: func(from io.Reader) {
			data, _ := io.ReadAll(io.LimitReader(from, longestScriptOutput+1)) // The exit status tells of a failure.
			if printed <- data; len(data) > longestScriptOutput {
				cancel()
			}
		},
		ReadStderr: func(from io.Reader) { _, _ = io.Copy(&stderr, from) },
	}, s.grant.Home)
	var child *process.Process
	if err == nil {
		err = limited.Err()
	}
	if err == nil {
		child, err = process.Start(spec)
	}
	if err != nil {
		return failedResult("The tool %s did not start: %s. %s", s.tool.Name, s.secrets.Document(strings.TrimSuffix(err.Error(), ".")), notSent)
	}
	var line bytes.Buffer
	_ = json.Compact(&line, arguments) // call has checked them.
	err = child.Finish(limited, append(line.Bytes(), '\n'))
	stdout := <-printed

	var cause string
	switch {
	case len(stdout) > longestScriptOutput:
		cause = fmt.Sprintf("its output is over the limit of %d MiB", longestScriptOutput>>20)
	case err == nil:
		return s.scriptResult(stdout)
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		cause = fmt.Sprintf("it did not end within %s (%s)", s.limits.call, callTimeoutVariable)
	case limited.Err() != nil:
		cause = "the call was cancelled"
	case child.Signalled():
		cause = "it was ended (" + err.Error() + ")"
	default:
		if stderr.Sentence(s.secrets) == "" { // Some programs complain on stdout.
			_, _ = stderr.Write(stdout)
		}
		return failedResult("The function %s failed (%s).%s", offered.Name, err, stderr.Sentence(s.secrets))
	}
	result := failedResult("The tool %s failed: %s. The call may have taken effect.%s", s.tool.Name, cause, stderr.Sentence(s.secrets))
	result.Unknown = true
	return result
}

// beginScript counts a call that stop must wait for, unless the tool has stopped.
func (s *server) beginScript() bool {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.alive.Err() != nil {
		return false
	}
	s.scripts.Add(1)
	return true
}

// scriptResult keeps a JSON object as structure too, for a driver to read.
func (s *server) scriptResult(stdout []byte) Result {
	text := strings.TrimRight(strings.TrimPrefix(strings.ToValidUTF8(string(stdout), "\uFFFD"), "\uFEFF"), "\r\n")
	result := Result{Text: s.secrets.Document(text)}
	if len(text) <= longestStructure && strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		result.Structured = s.secrets.JSON(json.RawMessage(text))
	}
	return result
}
