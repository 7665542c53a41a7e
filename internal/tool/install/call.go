package install

import (
	"bytes"
	"context"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/base/redact"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/process"
)

const (
	installTimeoutVariable = "FRUXON_TOOL_INSTALL_TIMEOUT"
	defaultInstallTimeout  = 5 * time.Minute
	resolveTimeout         = 90 * time.Second // npm retries an unreachable registry for 70.
	longestOutput          = 16 << 20

	reasonResolveFailed = "resolve_failed"
	reasonInstallFailed = "install_failed"
)

// installerCall is one run of a package manager.
type installerCall struct {
	env   []string // What it gets beside the user's environment.
	words []string
	unset []string        // What it does not get of that environment.
	read  func(io.Reader) // If set, it takes stdout.
}

// String is the call, quoted for a POSIX shell.
func (call installerCall) String() string {
	var line string
	for _, entry := range call.env {
		name, value, _ := strings.Cut(entry, "=")
		line += name + "=" + shellescape.Quote(value) + " "
	}
	return line + shellescape.QuoteCommand(call.words)
}

// run returns stdout. dir is a folder of ours, so that no checkout's .npmrc or
// uv.toml chooses the registry.
func (call installerCall) run(ctx context.Context, dir, reason string, usualLimit time.Duration) ([]byte, error) {
	program := call.words[0]
	if _, err := exec.LookPath(program); err != nil {
		return nil, exitcode.New(exitcode.NotFound, "no_installer", "This source needs %s, which is not on PATH.", program).WithHint("Install %s, and try again.", program)
	}
	limit, err := process.Timeout(installTimeoutVariable, usualLimit)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	inherited := slices.DeleteFunc(catalog.EnvironmentWithoutOurs(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(call.unset, name)
	})
	var stdout bytes.Buffer
	var stderr process.Output
	err = process.Run(limited, process.Spec{
		Path: program, Args: call.words[1:], Dir: dir, Env: append(inherited, call.env...),
		ReadStdout: func(from io.Reader) {
			if call.read != nil {
				call.read(from)
			}
			_, _ = io.CopyN(&stdout, from, longestOutput)
			_, _ = io.Copy(io.Discard, from)
		},
		ReadStderr: func(from io.Reader) { _, _ = io.Copy(&stderr, from) },
	})
	switch said := stderr.Sentence(redact.New(catalog.OwnSecrets()...)); {
	case err == nil:
		return stdout.Bytes(), nil
	case ctx.Err() != nil:
		return nil, exitcode.From(ctx.Err())
	case limited.Err() != nil:
		return nil, exitcode.New(exitcode.Server, reason, "%s did not finish within %s.%s", program, limit, said).
			WithHint("Check the network and its registry settings. If it is only slow, raise %s.", installTimeoutVariable).AsRetryable()
	case reason == reasonResolveFailed && saysNotFound(said):
		return nil, noSuchPackage(program + " found no such package or version." + said)
	default:
		return nil, exitcode.New(exitcode.Server, reason, "%s failed (%v).%s", program, err, said).
			WithHint("Nothing was installed. Mend what it reports, and try again.")
	}
}

// saysNotFound knows the words of npm, uv and pip. pip uses the same ones after it has failed to connect.
func saysNotFound(output string) bool {
	says := func(phrase string) bool { return strings.Contains(output, phrase) }
	return slices.ContainsFunc([]string{"E404", "No solution found", "No matching distribution"}, says) && !says("Retrying")
}
