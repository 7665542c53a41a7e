package confine

import (
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/process"
)

func TestOnlyAPackageOfTheHomeCanBeNamed(t *testing.T) {
	home := t.TempDir()
	file := write(t, home+"/packages/npm/a/file", "ok")
	for _, path := range []string{home, home + "/packages", home + "/packages/../secrets", "relative"} {
		if err := (Policy{Read: []string{path}}).Validate(home); !exitcode.HasReason(err, ReasonInvalidPolicy) {
			t.Errorf("%s: %v", path, err)
		}
	}
	spec, release, err := Wrap(process.Spec{Path: "cat", Args: []string{file}}, Policy{Read: []string{home + "/packages/npm/a"}}, home)
	must(t, err)
	defer release()
	if said, err := output(t, spec); said != "ok" {
		t.Errorf("%v: %s", err, said)
	}
}

func TestALinkThatTheToolCouldHaveMadeOpensNothing(t *testing.T) {
	root := t.TempDir()
	secret := write(t, root+"/private/secret", "text")
	script := write(t, root+"/tool/bin/run", "#!/bin/sh\ncat "+secret)
	must(t, os.Symlink(root+"/private", root+"/tool/data"))
	must(t, os.Symlink(root+"/private", root+"/tool/lib"))
	for written, wantRead := range map[string]bool{root + "/tool": false, root + "/elsewhere": true} {
		spec, release, err := Wrap(process.Spec{Path: script}, Policy{Read: []string{root + "/tool/data"}, Write: []string{written}}, root+"/home")
		must(t, err)
		if said, _ := output(t, spec); (said == "text") != wantRead {
			t.Errorf("writing %s, it said: %s", written, said)
		}
		release()
	}
}

func TestSeccompGuardsSignalsWhereLandlockCannot(t *testing.T) {
	other := exec.Command("sleep", "600")
	must(t, other.Start())
	defer func() { _, _ = other.Process.Kill(), other.Wait() }()
	free := process.Spec{Path: "sh", Args: []string{"-c", "kill -0 $$ && echo self; kill -0 $0 2>&- && echo other", strconv.Itoa(other.Process.Pid)}}
	confined, release, err := Wrap(free, Policy{}, t.TempDir())
	must(t, err)
	defer release()
	var allowed plan
	must(t, json.Unmarshal([]byte(confined.Args[1]), &allowed))
	allowed.Version = guardsTruncation
	older, err := json.Marshal(allowed)
	must(t, err)
	confined.Args[1] = string(older)
	for want, spec := range map[string]process.Spec{"self\nother": free, "self": confined} {
		if said, _ := output(t, spec); said != want {
			t.Errorf("got %q, want %q", said, want)
		}
	}
}
