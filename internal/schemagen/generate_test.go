package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"fruxon/internal/schemacheck"
)

func TestSchemasAreCurrentAndCompile(t *testing.T) {
	t.Chdir("../..")
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for name, wanted := range files {
		if stored, _ := os.ReadFile(filepath.Join("schemas", name)); !bytes.Equal(stored, wanted) {
			t.Errorf("schemas/%s is stale: run make schemas", name)
		}
		if _, err := schemacheck.Compile(wanted); err != nil {
			t.Errorf("schemas/%s: %v", name, err)
		}
	}
	if stored, _ := existing(); len(stored) != len(files) {
		t.Errorf("schemas holds %d files, and %d are generated: run make schemas", len(stored), len(files))
	}
}
