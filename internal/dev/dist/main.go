// Dist builds the release archives, or installs what an archive would hold.
// Run it with make dist or make install, which give it the settings of a release.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

const (
	checksumsFile = "SHA256SUMS"
	// sizeLimit is the first size, in bytes, at which a binary is too large to release.
	sizeLimit = 40_000_000
)

func main() {
	ldflags := flag.String("ldflags", "", "the linker's `flags`")
	out := flag.String("out", "dist", "the `folder` for the archives")
	prefix := flag.String("prefix", "", "install this machine's build under this `folder`, and write no archive")
	flag.Parse()
	gather := func(t target) ([]file, error) { return contents(t, *ldflags) }
	var err error
	if *prefix != "" {
		err = install(*prefix, gather)
	} else {
		err = release(*out, flag.Args(), gather)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// release leaves in out the archives of the named targets, and their checksums.
func release(out string, names []string, gather func(target) ([]file, error)) error {
	chosen, err := chooseTargets(names)
	if err != nil {
		return err
	}
	// An earlier build's archive must not pass for one of this build, even if this one fails.
	earlier := []string{checksumsFile}
	for _, t := range targets {
		earlier = append(earlier, t.archive())
	}
	for _, name := range earlier {
		if err := os.Remove(filepath.Join(out, name)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	var checksums []byte
	for _, t := range chosen {
		files, err := gather(t)
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		size := len(files[0].content)
		if size >= sizeLimit {
			return fmt.Errorf("%s: the binary has %d bytes, and must stay under %d", t, size, sizeLimit)
		}
		archive, err := pack(t, files)
		if err == nil {
			err = file{t.archive(), regular, archive}.write(out)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), t.archive())
		fmt.Printf("%s: %d bytes, with a binary of %d\n", filepath.Join(out, t.archive()), len(archive), size)
	}
	return file{checksumsFile, regular, checksums}.write(out)
}

func install(prefix string, gather func(target) ([]file, error)) error {
	// Some shells pass PREFIX=~/x on as it is.
	if rest, atHome := strings.CutPrefix(prefix+"/", "~/"); atHome {
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		prefix = filepath.Join(home, rest)
	}
	files, err := gather(host)
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := f.write(prefix); err != nil {
			return fmt.Errorf("%w\nSet PREFIX to a folder that you can write to", err)
		}
	}
	fmt.Println("Installed", filepath.Join(prefix, files[0].path))
	return nil
}

// write replaces the file under root in one step, so a fruxon that is running is not disturbed.
func (f file) write(root string) error {
	path := filepath.Join(root, f.path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomic.WriteFile(path, bytes.NewReader(f.content)); err != nil {
		return err
	}
	return os.Chmod(path, f.mode)
}
