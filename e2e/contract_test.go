//go:build unix

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"fruxon/internal/base/schemacheck"
	"fruxon/internal/exitcode"
	"fruxon/schemas"
)

// checkContract holds one run in agent mode to what every command promises.
func checkContract(args []string, exit int, stdout, stderr string) error {
	for line := range strings.Lines(stderr) {
		if !json.Valid([]byte(line)) {
			return fmt.Errorf("stderr has a line that is not JSON: %s", line)
		}
	}
	if exit != 0 {
		var envelope exitcode.Envelope
		last := []byte(lastLine(stderr))
		if err := errors.Join(conforms("error.json", last), json.Unmarshal(last, &envelope)); err != nil {
			return fmt.Errorf("stderr does not end with an envelope: %w", err)
		}
		if failure := envelope.Error; int(failure.Code) != exit || failure.Reason == "panic" || failure.Reason == "internal" {
			return fmt.Errorf("exit %d came with the envelope %s", exit, last)
		}
	}
	if exit == int(exitcode.Usage) && stdout != "" {
		return errors.New("a usage error wrote to stdout")
	}
	reshapes := func(arg string) bool {
		return slices.Contains([]string{"-o", "--output", "--jq", "--fields", "--help", "-h", "help", "--version", "--schema", "--pretty"}, arg)
	}
	if slices.ContainsFunc(args, reshapes) || stdout == "" && (exit != 0 || slices.Contains(args, "mcp")) {
		return nil
	}
	if stdout == "" {
		return errors.New("it succeeded, and printed no result")
	}
	return checkOutput(outputSchema(args), stdout)
}

func checkOutput(schema, stdout string) error {
	var types []string
	for line := range strings.Lines(stdout) {
		if err := conforms(schema, []byte(line)); err != nil {
			return fmt.Errorf("stdout breaks %s: %w\n%s", schema, err, line)
		}
		if kind, isFrame := strings.CutPrefix(line, `{"type":"`); isFrame {
			types = append(types, kind[:strings.IndexByte(kind, '"')])
		}
	}
	closes := func(kind string) bool { return kind == "done" || kind == "error" || kind == "stopped" }
	if types != nil && (types[0] != "start" || slices.IndexFunc(types, closes) != len(types)-1) {
		return fmt.Errorf("a stream is start, then one closing frame last; this is %v", types)
	}
	return nil
}

// outputSchema names the schema of the command in args, which come before their options.
func outputSchema(args []string) string {
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		args = args[2:]
	}
	aliases := map[string]string{"tool": "tools", "agent": "agents"}
	if full, short := aliases[args[0]]; short {
		args = append([]string{full}, args[1:]...)
	}
	for ; len(args) > 1; args = args[:len(args)-1] {
		if _, err := fs.Stat(schemas.Files, "output/"+strings.Join(args, ".")+".json"); err == nil {
			break
		}
	}
	return "output/" + strings.Join(args, ".") + ".json"
}

var compiled sync.Map

func conforms(name string, document []byte) error {
	compile, _ := compiled.LoadOrStore(name, sync.OnceValues(func() (*schemacheck.Schema, error) {
		source, err := schemas.Files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		return schemacheck.Compile(source)
	}))
	schema, err := compile.(func() (*schemacheck.Schema, error))()
	if err != nil {
		return err
	}
	return schema.Check(document)
}
