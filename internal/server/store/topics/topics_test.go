package topics

import (
	"fmt"
	"sync"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/db/dbtest"
)

var ann = api.Principal{Workspace: "acme", User: "ann"}

func newStore(t *testing.T) Store {
	database := dbtest.Open(t)
	dbtest.AddAgent(t, database, "acme", "bot")
	return Store{database}
}

func begin(t *testing.T, store Store, origin api.Origin, text string) api.Record {
	run := api.Record{AgentID: "bot", Origin: origin, SessionID: "chat", StartTime: db.Now()}
	if err := store.DB.Write(t.Context(), func(tx db.Querier) error {
		return Begin(t.Context(), tx, ann, run, api.Topic{ParticipantID: "pat", Goal: text}, text)
	}); err != nil {
		t.Error(err)
	}
	return run
}

func TestRacingMessagesShareATopicAndArePaged(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	var racers sync.WaitGroup
	for i := range 8 {
		racers.Go(func() { begin(t, store, api.Test, fmt.Sprint("\x00", i)) })
	}
	racers.Wait()
	ref := api.TopicRef{Agent: "bot", Topic: idOf(ann, begin(t, store, api.Test, "last")), Paging: api.Paging{PageSize: 5}}
	first := must(store.Messages(ctx, ann, ref))
	ref.PageToken = first.NextPageToken
	second, said := must(store.Messages(ctx, ann, ref)), map[string]bool{}
	for _, message := range append(first.Items, second.Items...) {
		said[must(store.Message(ctx, ann, "bot", string(message.ID))).Content] = true
	}
	if len(said) != 9 || !said["\x000"] || first.Items[0].Content != "last" || second.NextPageToken != "" {
		t.Errorf("the pages are %+v and %+v", first, second)
	}
}

func TestTestTopicsArePrivateAndStayDeleted(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	begin(t, store, api.Production, "public")
	run := begin(t, store, api.Test, "private")
	ref := api.TopicRef{Agent: "bot", Topic: idOf(ann, run)}
	id := string(must(store.Messages(ctx, ann, ref)).Items[0].ID)
	bob := api.Principal{Workspace: "acme", User: "bob"}
	if seen := must(store.List(ctx, bob, api.TopicQuery{Agent: "bot", Participant: "pat", State: "ACTIVE"})).Items; len(seen) != 1 || seen[0].Goal != "public" {
		t.Errorf("bob sees %+v", seen)
	}
	if idle := must(store.List(ctx, ann, api.TopicQuery{Agent: "bot", State: "IDLE"})).Items; len(idle) > 0 {
		t.Errorf("idle already: %+v", idle)
	}
	hidden := func(who api.Principal) {
		_, ofTopic := store.Messages(ctx, who, ref)
		if _, ofMessage := store.Message(ctx, who, "bot", id); !exitcode.Is(ofTopic, exitcode.NotFound) || !exitcode.Is(ofMessage, exitcode.NotFound) {
			t.Errorf("%+v gets %v and %v", who, ofTopic, ofMessage)
		}
	}
	hidden(bob)
	hidden(api.Principal{Workspace: "rival", User: "ann"})
	if err := Delete(ctx, store.DB, ann, "bot", "chat"); err != nil {
		t.Fatal(err)
	}
	if err := Say(ctx, store.DB, ann, run, "assistant", "late"); err != nil {
		t.Fatal(err)
	}
	hidden(ann)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
