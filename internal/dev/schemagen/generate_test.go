package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"fruxon/internal/base/schemacheck"
)

func TestSchemasAreCurrentAndCompile(t *testing.T) {
	t.Chdir("../../..")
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

func TestOpenAPIHoldsTogether(t *testing.T) {
	stored, err := os.ReadFile(filepath.Join("../../../schemas", openAPIFile))
	if err != nil {
		t.Fatal(err)
	}
	var document openAPI
	if err := json.Unmarshal(stored, &document); err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`"#/components/schemas/([^"]*)"`).FindAllSubmatch(stored, -1) {
		if name := string(match[1]); document.Components.Schemas[name] == nil || pathWord.FindString(name) != name {
			t.Errorf("%q is not the name of a component", name)
		}
	}
	ids := map[string]bool{}
	for _, methods := range document.Paths {
		for _, described := range methods {
			if ids[described.ID] {
				t.Errorf("two operations have the id %s", described.ID)
			}
			ids[described.ID] = true
		}
	}
	if !ids["get_agents_agent"] {
		t.Errorf("the route that reads an agent is not among %v", ids)
	}
}
