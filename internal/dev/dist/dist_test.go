package main

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// The real binary, tar and sha256sum are in interop/release_test.go.

func binaryOf(size int) func(target) ([]file, error) {
	return func(t target) ([]file, error) {
		return []file{{"bin/" + t.binary(), executable, make([]byte, size)}, {manual + "README.md", regular, []byte("Read me.")}}, nil
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFiles(t *testing.T, folder string, want ...string) {
	t.Helper()
	if got, _ := fs.Glob(os.DirFS(folder), "*"); !slices.Equal(got, want) {
		t.Fatalf("the folder holds %v, want %v", got, want)
	}
}

func TestAReleaseHasAnArchiveAndAChecksumForEachTarget(t *testing.T) {
	out := t.TempDir()
	must(t, release(out, nil, binaryOf(10)))
	archives := []string{"fruxon-darwin-amd64.tar.gz", "fruxon-darwin-arm64.tar.gz", "fruxon-linux-amd64.tar.gz", "fruxon-linux-arm64.tar.gz", "fruxon-windows-amd64.zip"}
	wantFiles(t, out, append([]string{checksumsFile}, archives...)...)
	checksums, err := os.ReadFile(filepath.Join(out, checksumsFile))
	must(t, err)
	for _, name := range archives {
		archive, err := os.ReadFile(filepath.Join(out, name))
		must(t, err)
		if line := fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), name); !strings.Contains(string(checksums), line) {
			t.Errorf("%q is not in:\n%s", line, checksums)
		}
	}

	zipped, err := zip.OpenReader(filepath.Join(out, "fruxon-windows-amd64.zip"))
	must(t, err)
	defer zipped.Close()
	binary, err := fs.ReadFile(zipped, "fruxon-windows-amd64/bin/fruxon.exe")
	must(t, err)
	if len(binary) != 10 || !zipped.File[0].Modified.Equal(packedAt) {
		t.Errorf("the zip's binary has %d bytes, and is dated %s", len(binary), zipped.File[0].Modified)
	}
}

func TestAReleaseLeavesNoArchiveOfAnEarlierOne(t *testing.T) {
	out := t.TempDir()
	must(t, os.WriteFile(filepath.Join(out, "notes.txt"), nil, 0o600))
	must(t, release(out, nil, binaryOf(10)))
	must(t, release(out, []string{"linux/arm64", "linux/arm64"}, binaryOf(10)))
	wantFiles(t, out, checksumsFile, "fruxon-linux-arm64.tar.gz", "notes.txt")

	if err := release(out, []string{"linux-amd64"}, binaryOf(10)); err == nil || !strings.Contains(err.Error(), "linux/amd64") {
		t.Errorf("a mistyped target gave %v", err)
	}
	wantFiles(t, out, checksumsFile, "fruxon-linux-arm64.tar.gz", "notes.txt")

	if err := release(out, []string{"linux/arm64"}, binaryOf(40_000_000)); err == nil || !strings.Contains(err.Error(), "40000000 bytes") {
		t.Errorf("a binary at the limit gave %v", err)
	}
	wantFiles(t, out, "notes.txt")
}

func TestOnlyAMacsOwnBuildHasCgo(t *testing.T) {
	for _, builder := range targets {
		var withCgo, want []target
		for _, built := range targets {
			if !slices.Contains(built.settings(builder), "CGO_ENABLED=0") {
				withCgo = append(withCgo, built)
			}
		}
		if builder.system == "darwin" {
			want = []target{builder}
		}
		if !slices.Equal(withCgo, want) {
			t.Errorf("on %s, these have cgo: %v", builder, withCgo)
		}
	}
}

func TestWhatTryingAnExampleLeavesIsNotShipped(t *testing.T) {
	source := fstest.MapFS{}
	for _, path := range strings.Fields("README.md docs/a.md docs/.a.md examples/a.yaml examples/.fruxon/a.json examples/server examples/key.txt schemas/a.json") {
		source[path] = &fstest.MapFile{}
	}
	files, err := documents(source)
	must(t, err)
	var got []string
	for _, f := range files {
		got = append(got, strings.TrimPrefix(f.path, manual))
	}
	if want := strings.Fields("README.md docs/a.md examples/a.yaml schemas/a.json"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestInstallReplacesAnEarlierBinaryUnderATilde(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	must(t, install("~/tools", binaryOf(10)))
	must(t, install("~/tools", binaryOf(20)))
	binary, err := os.Stat(filepath.Join(home, "tools", "bin", host.binary()))
	must(t, err)
	if binary.Size() != 20 || binary.Mode() != executable {
		t.Errorf("the binary has %d bytes and mode %s", binary.Size(), binary.Mode())
	}
}
