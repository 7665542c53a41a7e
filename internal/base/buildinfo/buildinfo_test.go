package buildinfo

import (
	"runtime/debug"
	"testing"
)

func TestEachKindOfSourceNamesItsBuild(t *testing.T) {
	const commit, placeholder = "0123456789abcdef0123456789abcdef01234567", "$Format:%H %(describe:tags)$\n"
	clone := func(version, modified, cgo string) debug.BuildInfo {
		return debug.BuildInfo{Main: debug.Module{Version: version}, Settings: []debug.BuildSetting{
			{Key: "CGO_ENABLED", Value: cgo}, {Key: "vcs.revision", Value: commit}, {Key: "vcs.modified", Value: modified},
		}}
	}
	noGit := debug.BuildInfo{Main: debug.Module{Version: "(devel)"}}
	for _, c := range []struct {
		named, archived string
		stamp           debug.BuildInfo
		want            string
	}{
		{"", placeholder, clone("v1.2.3", "false", "0"), "fruxon v1.2.3 (commit 0123456789ab, P, G, no cgo)"},
		{"", placeholder, clone("v1.2.3+dirty", "true", "1"), "fruxon v1.2.3+dirty (commit 0123456789ab, dirty, P, G, cgo)"},
		{"ours", placeholder, clone("v1.2.3+dirty", "true", "0"), "fruxon ours (commit 0123456789ab, dirty, P, G, no cgo)"},
		{"", "ffffffffffffffff v0.1.0\n", clone("v1.2.3", "false", "0"), "fruxon v1.2.3 (commit 0123456789ab, P, G, no cgo)"},
		{"", commit + " v1.2.3\n", noGit, "fruxon v1.2.3 (commit 0123456789ab, P, G, no cgo)"},
		{"", commit + " \r\n", noGit, "fruxon dev (commit 0123456789ab, P, G, no cgo)"},
		{"", commit + " %(describe:tags)\n", noGit, "fruxon dev (commit 0123456789ab, P, G, no cgo)"},
		{"", placeholder, noGit, "fruxon dev (commit unknown, P, G, no cgo)"},
		{"ours", placeholder, noGit, "fruxon ours (commit unknown, P, G, no cgo)"},
	} {
		build := identify(c.named, c.archived, &c.stamp)
		build.Platform, build.Go = "P", "G"
		if build.String() != c.want {
			t.Errorf("got %q, want %q", build, c.want)
		}
		if known := build.Dirty != nil; known != (c.stamp.Settings != nil) {
			t.Errorf("%s: only git can tell whether a tree is dirty, but known is %v", build, known)
		}
	}
}
