// Package buildinfo names the running build.
package buildinfo

import (
	"cmp"
	_ "embed"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// named is the VERSION that make was given. The linker sets it.
var named string

// archived holds a commit and its nearest tag in a tree from git archive, and a placeholder elsewhere.
//
//go:embed archived.txt
var archived string

// Build is what --version prints.
type Build struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Commit and Dirty are null where the source could not tell.
	Commit   *string `json:"commit"`
	Dirty    *bool   `json:"dirty"`
	Platform string  `json:"platform"`
	Go       string  `json:"go"`
	Cgo      bool    `json:"cgo"`
}

// Read describes this program.
func Read() Build {
	stamp, stamped := debug.ReadBuildInfo()
	if !stamped {
		stamp = &debug.BuildInfo{}
	}
	return identify(named, archived, stamp)
}

func identify(named, archived string, stamp *debug.BuildInfo) Build {
	build := Build{Name: "fruxon", Platform: runtime.GOOS + "/" + runtime.GOARCH, Go: runtime.Version()}
	for _, setting := range stamp.Settings {
		switch setting.Key {
		case "vcs.revision":
			build.Commit = &setting.Value
		case "vcs.modified":
			build.Dirty = new(setting.Value == "true")
		case "CGO_ENABLED":
			build.Cgo = setting.Value == "1"
		}
	}
	found := strings.TrimPrefix(stamp.Main.Version, "(devel)")
	if build.Commit == nil && !strings.HasPrefix(archived, "$") {
		commit, tag, _ := strings.Cut(strings.TrimSpace(archived), " ")
		build.Commit = &commit
		// Before 2.35, git leaves the tag's placeholder as it is.
		if !strings.HasPrefix(tag, "%") {
			found = tag
		}
	}
	build.Version = cmp.Or(named, found, "dev")
	return build
}

// String is the build on one line.
func (b Build) String() string {
	source, cgo := "commit unknown", "no cgo"
	if b.Commit != nil {
		source = fmt.Sprintf("commit %.12s", *b.Commit)
	}
	if b.Dirty != nil && *b.Dirty {
		source += ", dirty"
	}
	if b.Cgo {
		cgo = "cgo"
	}
	return fmt.Sprintf("%s %s (%s, %s, %s, %s)", b.Name, b.Version, source, b.Platform, b.Go, cgo)
}
