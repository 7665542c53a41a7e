package memories

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/db/dbtest"
)

var owner = api.Principal{Workspace: "w"}

func shelfOf(store Store, subject string, realm api.Realm) Shelf {
	return Shelf{Store: store, Workspace: owner.Workspace, Agent: "desk", Realm: realm, Subject: subject, SubjectName: "Name of " + subject}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestShelfIsBoundedAndApart(t *testing.T) {
	store, ctx := Store{DB: dbtest.Open(t)}, t.Context()
	dbtest.AddAgent(t, store.DB, owner.Workspace, "desk")
	ada := shelfOf(store, "ada", "TEST")
	for i := range MaxPerShelf {
		must(t, ada.Write(ctx, api.Note{Title: fmt.Sprint("Fact ", i), Content: fmt.Sprintf("ÉTÉ\x00 <%d>", i)}))
	}
	if err := ada.Write(ctx, api.Note{Title: "One more"}); !exitcode.HasReason(err, "memory_full") {
		t.Errorf("a write past the limit: %v", err)
	}
	must(t, ada.Write(ctx, api.Note{Title: "fact 7", Content: "Replaced"}))
	if found, more, err := ada.Search(ctx, "", 1); err != nil || !more || found[0].Content != "Replaced" {
		t.Errorf("the newest: %v, %v, %v", found, more, err)
	}
	if found, more, err := ada.Search(ctx, "<0> été", 3); err != nil || more || len(found) != 1 {
		t.Errorf("the oldest: %v, %v, %v", found, more, err)
	}
	for _, other := range []Shelf{shelfOf(store, "bob", "TEST"), shelfOf(store, "ada", "PRODUCTION")} {
		found, _, err := other.Search(ctx, "", 1)
		must(t, err)
		if held, err := other.Delete(ctx, ada.IDOf("Fact 1")); held || err != nil || len(found) > 0 {
			t.Errorf("%s in %s reached another shelf: %v, %v, %v", other.Subject, other.Realm, found, held, err)
		}
		must(t, other.Write(ctx, api.Note{Title: "Fact 1"}))
	}
	if forgotten, err := store.Forget(ctx, owner, "desk", "ada"); err != nil || forgotten.DeletedCount != MaxPerShelf+1 {
		t.Errorf("forgot %v, %v", forgotten, err)
	}
	left, err := store.Subjects(ctx, owner, api.AgentRef{Agent: "desk"})
	if err != nil || len(left.Subjects) != 1 || left.Subjects[0] != (api.MemorySubject{Subject: "bob", DisplayName: "Name of bob", Count: 1}) {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestForgottenTextLeavesTheFiles(t *testing.T) {
	folder, ctx := t.TempDir(), t.Context()
	database, err := db.OpenSQLite(ctx, filepath.Join(folder, "local.db"))
	must(t, err)
	defer database.Close()
	dbtest.AddAgent(t, database, owner.Workspace, "desk")
	store, random := Store{DB: database}, rand.New(rand.NewPCG(1, 2))
	subjects := []string{"ada", "bob", "cyd", "dee"}
	// Rows of many sizes that are replaced and deleted make pages split, merge and overflow.
	for range 2000 {
		shelf := shelfOf(store, subjects[random.IntN(len(subjects))], []api.Realm{"TEST", "PRODUCTION", api.SandboxRealm}[random.IntN(3)])
		title := fmt.Sprint(random.IntN(60))
		if random.IntN(4) == 0 {
			_, err = shelf.Delete(ctx, shelf.IDOf(title))
		} else {
			err = shelf.Write(ctx, api.Note{Title: title, Content: strings.Repeat("secret-"+shelf.Subject, 1<<random.IntN(11))})
		}
		must(t, err)
	}
	onDisk := func(subject string) (count int) {
		files, err := os.ReadDir(folder)
		must(t, err)
		for _, file := range files {
			content, err := os.ReadFile(filepath.Join(folder, file.Name()))
			must(t, err)
			count += bytes.Count(content, []byte("secret-"+subject))
		}
		return count
	}
	for _, subject := range subjects {
		before := onDisk(subject)
		forgotten, err := store.Forget(ctx, owner, "desk", subject)
		if after := onDisk(subject); err != nil || forgotten.DeletedCount == 0 || before == 0 || after > 0 {
			t.Errorf("%s: %d copies before and %d after forgetting %v: %v", subject, before, after, forgotten, err)
		}
	}
}
