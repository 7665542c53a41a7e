package main

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice|patents)([-_][\w-]+)?(\.txt|\.md)?$`)

// licences returns the licence texts of Go, and of each module that the target links.
func licences(t target) ([]file, error) {
	listed, err := t.runGo("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}\t{{$.ImportPath}}\t{{$.Dir}}{{end}}{{end}}", program)
	if err != nil {
		return nil, err
	}
	// A package may carry a licence of its own, beside its module's.
	modules, folders := map[string]bool{}, map[string]string{}
	for line := range strings.Lines(listed) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); len(fields) == 4 {
			modules[fields[0]], folders[fields[0]], folders[fields[2]] = true, fields[1], fields[3]
		}
	}
	// Go's own terms are those of golang.org/x. Packagers move the copy in GOROOT.
	modules["go"], folders["go"] = true, folders["golang.org/x/sys"]
	var files []file
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		found, err := licencesIn(name, folders[name])
		if err != nil {
			return nil, err
		}
		if len(found) == 0 && modules[name] {
			return nil, fmt.Errorf("%s is linked, but has no licence file in %s", name, folders[name])
		}
		files = append(files, found...)
	}
	return files, nil
}

func licencesIn(name, folder string) (files []file, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		files = append(files, file{path.Join(manual, "licenses", name, entry.Name()), regular, text})
	}
	return files, nil
}
