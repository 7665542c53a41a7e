package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
)

// streamsOnPostgres is concurrentStreams with a PostgreSQL on the same machine, in its default settings.
func streamsOnPostgres(w *workspace, name string, _ int) error {
	address, err := w.postgres()
	if err != nil {
		return err
	}
	return measureStreams(w, name, address)
}

// postgres returns the address of a server on a private socket, which ends with the workspace.
func (w *workspace) postgres() (address string, err error) {
	// Not in the workspace's folder, which is closed to other users.
	dir, err := os.MkdirTemp("", "fruxon-pg-")
	if err != nil {
		return "", err
	}
	var stop func() error
	w.cleanups = append(w.cleanups, func() (err error) {
		if stop != nil {
			err = stop()
		}
		return errors.Join(err, os.RemoveAll(dir))
	})
	cache, err := filepath.Abs(filepath.Join(".cache", "mamba"))
	if err != nil {
		return "", err
	}
	install := exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", filepath.Join(dir, "env"),
		"--override-channels", "--channel", "conda-forge", "postgresql=18.6")
	install.Env = append(os.Environ(), "MAMBA_ROOT_PREFIX="+cache, "MAMBA_REGISTER_ENVS=false")
	if err := finish(install); err != nil {
		return "", err
	}
	run := func(program string, args ...string) error {
		cmd := exec.Command(filepath.Join(dir, "env", "bin", program), args...)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "PGDATA=" + filepath.Join(dir, "data")}
		if err := withoutRoot(cmd); err != nil {
			return err
		}
		return finish(cmd)
	}
	if err := run("initdb", "--username=fruxon", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"); err != nil {
		return "", err
	}
	if err := run("pg_ctl", "start", "--log", filepath.Join(dir, "log"), "--options", "-c listen_addresses= -k "+dir); err != nil {
		return "", err
	}
	stop = func() error { return run("pg_ctl", "stop", "--mode=immediate") }
	return "postgres://fruxon@/postgres?" + url.Values{"host": {dir}}.Encode(), nil
}

func finish(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
