package assets

import (
	"fmt"
	"slices"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/db/dbtest"
)

var owner = api.Principal{Workspace: "w"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) Store {
	store := Store{DB: dbtest.Open(t)}
	dbtest.AddAgent(t, store.DB, "w", "desk")
	return store
}

// version stores files, given by name, as the newest version of desk's asset.
func version(t *testing.T, store Store, texts map[string]string) Asset {
	t.Helper()
	var documents []api.NewDocument
	var files []api.KnowledgeFile
	for name, text := range texts {
		document := api.CutDocument(t.Context(), name, []byte(text))
		documents, files = append(documents, document), append(files, document.KnowledgeFile)
	}
	_, err := store.AddKnowledge(t.Context(), owner, api.AgentPayload[[]api.NewDocument]{Agent: "desk", Body: documents})
	must(t, err)
	_, err = store.AddKnowledgeVersion(t.Context(), owner, api.AgentPayload[[]api.KnowledgeFile]{Agent: "desk", Body: files})
	must(t, err)
	asset, err := store.Open(t.Context(), owner, "desk-knowledge")
	must(t, err)
	return asset
}

func sources(t *testing.T, store Store, asset Asset, query string) (names []string) {
	t.Helper()
	hits, err := store.Search(t.Context(), []Asset{asset}, api.Search{Query: query})
	must(t, err)
	for _, hit := range hits {
		names = append(names, hit.Source)
	}
	return names
}

func TestAQuestionFindsItsPassageFirst(t *testing.T) {
	store := open(t)
	asset := version(t, store, map[string]string{
		"1.md": "An order is refunded within five days.", "2.md": "An order ships on Monday. Order early, order often.",
		"3.md": "Track an order online.", "zh.md": "退款将在五个工作日内到账。", "ja.md": "パスワードを忘れた場合は再設定できます。",
		"fr.md": "Le café est fermé.", "ru.md": "Возврат денег занимает неделю.", "ko.md": "배송은 이틀 걸립니다.", "hi.md": "वापसी में समय लगता है",
	})
	for query, want := range map[string]string{
		"How are refunds of an order made?": "1.md", `"refund" AND NOT (x* OR -y) NEAR/2 words:z' & | ! <-> \`: "1.md", "refund\x00": "1.md",
		"退款需要多久？": "zh.md", "パスワードを変更するには？": "ja.md", "ﾊﾟｽﾜｰﾄﾞ": "ja.md", "CAFE?": "fr.md", "ВОЗВРАТ": "ru.md", "배송이 언제": "ko.md",
		"वापसी": "hi.md",
	} {
		if got := sources(t, store, asset, query); len(got) == 0 || got[0] != want {
			t.Errorf("%q found %v, want %s first", query, got, want)
		}
	}
	if got := sources(t, store, asset, `?!" the zebra`); got != nil {
		t.Errorf("found %v", got)
	}
}

func TestAVersionSeesOnlyItsOwnDocuments(t *testing.T) {
	store := open(t)
	old := map[string]string{}
	for i := range 60 {
		old[fmt.Sprintf("%d.md", i)] = "lamp lamp lamp"
	}
	first := version(t, store, old)
	second := version(t, store, map[string]string{"new.md": "A lamp stands among many other things here."})
	if got := sources(t, store, second, "lamp"); !slices.Equal(got, []string{"new.md"}) {
		t.Errorf("the second version found %v", got)
	}
	hits, err := store.Search(t.Context(), []Asset{first}, api.Search{Query: "lamp things", TopK: 100})
	if must(t, err); len(hits) != 60 {
		t.Fatalf("the first version has %d hits", len(hits))
	}
	if _, err := store.Read(t.Context(), []Asset{second}, hits[0].DocumentID, 0, 1); !exitcode.Is(err, exitcode.NotFound) {
		t.Errorf("reading another version's document: %v", err)
	}
	if _, err := store.Open(t.Context(), api.Principal{Workspace: "other"}, first.ID); !exitcode.Is(err, exitcode.NotFound) {
		t.Errorf("another workspace: %v", err)
	}
}

func TestDeletingAnAgentEmptiesTheIndex(t *testing.T) {
	store := open(t)
	version(t, store, map[string]string{"a.md": "lamp"})
	_, err := store.DB.ExecContext(t.Context(), "DELETE FROM agents")
	must(t, err)
	left, err := db.Single[int](store.DB.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM asset_words"))
	if must(t, err); left != 0 {
		t.Errorf("%d passages are left", left)
	}
}

func TestReadingGoesOnInOrder(t *testing.T) {
	store := open(t)
	asset := version(t, store, map[string]string{"a.md": "# One\nlamp\n# Two\ndesk\n# Three\nchair\n", "b.md": "sofa"})
	hits, err := store.Search(t.Context(), []Asset{asset}, api.Search{Query: "lamp"})
	must(t, err)
	rest, err := store.Read(t.Context(), []Asset{asset}, hits[0].DocumentID, hits[0].ChunkIndex+1, 10)
	if must(t, err); len(rest) != 2 || rest[0].HeadingPath != "Two" || rest[1].Content != "chair" {
		t.Errorf("read %+v", rest)
	}
	if _, err := store.Read(t.Context(), []Asset{asset}, hits[0].DocumentID, 3, 1); !exitcode.HasReason(err, "chunk_not_found") {
		t.Errorf("past the end: %v", err)
	}
}
