package main

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"fruxon/internal/tool/confine"
	"fruxon/internal/tool/process"
)

// confinedCall times all that a running fruxon does for one confined process: the plan, the scratch
// folder, the process group, the helper, true itself and the cleaning up.
func confinedCall(w *workspace) (subject, baseline invocation) {
	w.setUp("init", "project")
	confine.RunHelper(nil) // Wrap insists on it, though here the helper is the binary under test.
	discard := func(output io.Reader) { _, _ = io.Copy(io.Discard, output) }
	subject.inProcess = func(ctx context.Context) error {
		spec, release, err := confine.Wrap(process.Spec{
			Path: "true", Dir: filepath.Join(w.dir, "project"), Env: []string{"PATH=" + os.Getenv("PATH")}, ReadStdout: discard, ReadStderr: discard,
		}, confine.Policy{}, filepath.Join(w.dir, "fruxon"))
		if err != nil {
			return err
		}
		defer release()
		spec.Path = w.programs.fruxon
		return process.Run(ctx, spec)
	}
	return subject, w.fruxon("--version")
}
