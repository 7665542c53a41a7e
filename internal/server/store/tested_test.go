package store_test

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

// A test that opens its database through dbtest runs on PostgreSQL too.
func TestEveryStoreHasTestsForBothDatabases(t *testing.T) {
	packages, tested := map[string]bool{}, map[string]bool{}
	err := fs.WalkDir(os.DirFS("."), ".", func(file string, _ fs.DirEntry, err error) error {
		folder := path.Dir(file)
		if err != nil || path.Ext(file) != ".go" || folder == "." || folder == "db/dbtest" {
			return err
		}
		packages[folder] = true
		source, err := os.ReadFile(file)
		if strings.HasSuffix(file, "_test.go") && strings.Contains(string(source), "dbtest.Open") {
			tested[folder] = true
		}
		return err
	})
	if err != nil || len(packages) == 0 {
		t.Fatalf("found %d packages: %v", len(packages), err)
	}
	for folder := range packages {
		if !tested[folder] {
			t.Errorf("%s has no test that calls dbtest.Open", folder)
		}
	}
}
