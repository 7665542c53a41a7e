package skills

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedCommitPutsBackWhatItReplaced(t *testing.T) {
	library := Open(t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	stage := func(digest string) *Batch {
		batch, err := library.Begin(t.Context())
		must(err)
		must(batch.AddSkill(Skill{Name: "pdf", Digest: digest}, Files{MainFile: {Data: []byte(clean)}}))
		return batch
	}
	first := stage("old")
	must(first.Commit())
	first.Close()

	second, lost := stage("new"), filepath.Join(library.home, "lost")
	must(second.AddFile(filepath.Join(lost, "persona.md"), nil))
	must(os.Remove(lost))
	if second.Commit() == nil {
		t.Error("a file was moved into a folder that is gone")
	}
	second.Close()
	if skill, err := library.Get("pdf"); err != nil || skill.Digest != "old" {
		t.Errorf("got %+v and %v, want the old skill", skill, err)
	}
}
