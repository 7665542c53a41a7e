package agents_test

import (
	"encoding/json"
	"math"
	"slices"
	"sync"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/agents"
	"fruxon/internal/server/store/db/dbtest"
)

var (
	ann      = api.Principal{Workspace: "acme", User: "ann"}
	outsider = api.Principal{Workspace: "other", User: "ann"}
	bot      = api.AgentRef{Agent: "bot"}
	revision = api.AgentPayload[json.RawMessage]{Agent: "bot", Body: json.RawMessage(`{"z":12345678901234567890123,"definition":{"provider":{"providerId":"scripted"}}}`)}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[T any](_ T, err error) error { return err }

func named(id string) api.Payload[api.NewAgent] {
	return api.Payload[api.NewAgent]{Body: api.NewAgent{ID: id}}
}

func storeWithBot(t *testing.T) agents.Store {
	store := agents.Store{DB: dbtest.Open(t)}
	must(store.Create(t.Context(), ann, named("bot")))
	return store
}

func TestUpdateSetsOnlyWhatIsGiven(t *testing.T) {
	store, ctx := storeWithBot(t), t.Context()
	const odd = "nul\x00 \u202e 🦊"
	must(store.Update(ctx, ann, api.AgentPayload[api.AgentChanges]{Agent: "bot", Body: api.AgentChanges{Description: new(odd), Tags: []string{odd}}}))
	must(store.Update(ctx, ann, api.AgentPayload[api.AgentChanges]{Agent: "bot", Body: api.AgentChanges{DisplayName: new("null")}}))
	if got := must(store.Get(ctx, ann, bot)); got.DisplayName != "null" || got.Description != odd || !slices.Equal(got.Tags, []string{odd}) {
		t.Errorf("got %+v", got)
	}
	if got := must(store.Update(ctx, ann, api.AgentPayload[api.AgentChanges]{Agent: "bot", Body: api.AgentChanges{Tags: []string{}}})); len(got.Tags) != 0 {
		t.Errorf("an empty list left the tags %q", got.Tags)
	}
}

func TestWorkspacesAreApart(t *testing.T) {
	store, ctx, first := storeWithBot(t), t.Context(), api.RevisionRef{Agent: "bot", Revision: 1}
	must(store.CreateRevision(ctx, ann, revision))
	for name, err := range map[string]error{
		"get":       failure(store.Get(ctx, outsider, bot)),
		"update":    failure(store.Update(ctx, outsider, api.AgentPayload[api.AgentChanges]{Agent: "bot"})),
		"delete":    failure(store.Delete(ctx, outsider, bot)),
		"revise":    failure(store.CreateRevision(ctx, outsider, revision)),
		"revision":  failure(store.Revision(ctx, outsider, first)),
		"revisions": failure(store.Revisions(ctx, outsider, api.AgentPage{Agent: "bot"})),
		"deploy":    failure(store.Deploy(ctx, outsider, first)),
	} {
		if !exitcode.HasReason(err, "agent_not_found") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if page := must(store.List(ctx, outsider, api.AgentQuery{})); len(page.Items) != 0 {
		t.Errorf("listed %+v", page.Items)
	}
	must(store.Create(ctx, outsider, named("bot")))
	if err := failure(store.Revision(ctx, outsider, first)); !exitcode.HasReason(err, "revision_not_found") {
		t.Errorf("a namesake's revision: got %v", err)
	}
	must(store.Delete(ctx, outsider, bot))
	if got := must(store.Revision(ctx, ann, first)); string(got.Body) != string(revision.Body) {
		t.Errorf("the body became %s", got.Body)
	}
}

func TestRacingRevisionsAreNumberedWithoutGaps(t *testing.T) {
	store, ctx := storeWithBot(t), t.Context()
	var racers sync.WaitGroup
	for range 8 {
		racers.Go(func() { must(store.CreateRevision(ctx, ann, revision)) })
		racers.Go(func() {
			if failure(store.CreateRevision(ctx, ann, api.AgentPayload[json.RawMessage]{Agent: "bot", Body: json.RawMessage("{}")})) == nil {
				t.Error("an empty body was taken")
			}
		})
	}
	racers.Wait()
	var numbers []int
	for request := (api.AgentPage{Agent: "bot", Paging: api.Paging{PageSize: 3}}); ; {
		page := must(store.Revisions(ctx, ann, request))
		for _, item := range page.Items {
			numbers = append(numbers, item.AgentRevision)
			if first := item.AgentRevision == 1; item.IsCurrent != first || (item.LastDeployedAt != nil) != first {
				t.Errorf("only the first deploys itself: %+v", item)
			}
		}
		if request.PageToken = page.NextPageToken; request.PageToken == "" {
			break
		}
	}
	if !slices.Equal(numbers, []int{8, 7, 6, 5, 4, 3, 2, 1}) {
		t.Errorf("got %v", numbers)
	}
}

func TestDeployTakesOnlyAStoredRevision(t *testing.T) {
	store, ctx := storeWithBot(t), t.Context()
	must(store.CreateRevision(ctx, ann, revision))
	must(store.CreateRevision(ctx, ann, revision))
	must(store.Deploy(ctx, ann, api.RevisionRef{Agent: "bot", Revision: 2}))
	for _, number := range []int{0, 3, math.MaxInt, math.MinInt} {
		if err := failure(store.Deploy(ctx, ann, api.RevisionRef{Agent: "bot", Revision: number})); !exitcode.HasReason(err, "revision_not_found") {
			t.Errorf("%d: got %v", number, err)
		}
	}
	if got := must(store.Get(ctx, ann, bot)); got.CurrentRevision != 2 {
		t.Errorf("revision %d is deployed", got.CurrentRevision)
	}
}

func TestAnIDIsFreeOnlyAfterDelete(t *testing.T) {
	store, ctx := storeWithBot(t), t.Context()
	must(store.CreateRevision(ctx, ann, revision))
	if err := failure(store.Create(ctx, ann, named("bot"))); !exitcode.HasReason(err, "agent_exists") {
		t.Errorf("got %v", err)
	}
	must(store.Delete(ctx, ann, bot))
	must(store.Create(ctx, ann, named("bot")))
	if got := must(store.CreateRevision(ctx, ann, revision)); got.AgentRevision != 1 {
		t.Errorf("the new agent starts at revision %d", got.AgentRevision)
	}
}

func TestListPagesTheMatches(t *testing.T) {
	store, ctx := storeWithBot(t), t.Context()
	for _, id := range []string{"d", "a", "c"} {
		request := named(id)
		request.Body.Description = new("ÉCOLE")
		must(store.Create(ctx, ann, request))
	}
	query := api.AgentQuery{Query: "école", Paging: api.Paging{PageSize: 2}}
	first := must(store.List(ctx, ann, query))
	query.PageToken = first.NextPageToken
	second := must(store.List(ctx, ann, query))
	var ids []string
	for _, agent := range append(first.Items, second.Items...) {
		ids = append(ids, agent.ID)
	}
	if !slices.Equal(ids, []string{"a", "c", "d"}) || second.NextPageToken != "" {
		t.Errorf("got %v, then %q", ids, second.NextPageToken)
	}
}

func TestAnyIDFromTheWireIsSimplyNotFound(t *testing.T) {
	store := storeWithBot(t)
	for _, id := range []string{"bot\x00", "bot\xff", "b%", "' OR ''='"} {
		var ref api.AgentRef
		if err := api.Decode(api.Wire{Path: map[string]string{"agent": id}}, &ref); err != nil {
			t.Fatal(err)
		}
		if err := failure(store.Get(t.Context(), ann, ref)); !exitcode.HasReason(err, "agent_not_found") {
			t.Errorf("%q: got %v", id, err)
		}
	}
}
