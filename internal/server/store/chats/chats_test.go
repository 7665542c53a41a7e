package chats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db/dbtest"
)

var ann, bob = api.Principal{Workspace: "acme", User: "ann"}, api.Principal{Workspace: "acme", User: "bob"}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) Store {
	database := dbtest.Open(t)
	dbtest.AddAgent(t, database, "acme", "bot")
	return Store{DB: database}
}

// wantChats reads every page of two, and compares each chat as "id name messages".
func wantChats(t *testing.T, s Store, who api.Principal, want ...string) {
	t.Helper()
	var got []string
	for request := (api.AgentPage{Agent: "bot", Paging: api.Paging{PageSize: 2}}); ; {
		page, err := s.List(t.Context(), who, request)
		check(t, err)
		for _, chat := range page.Items {
			got = append(got, fmt.Sprint(chat.ID, " ", chat.Name, " ", chat.MessagesCount))
		}
		if request.PageToken = page.NextPageToken; request.PageToken == "" {
			break
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s has %q, want %q", who.User, got, want)
	}
}

func TestAChatFromItsFirstPromptToItsDeletion(t *testing.T) {
	s, ctx, ref := newStore(t), t.Context(), api.ChatRef{Agent: "bot", Chat: "c"}
	check(t, Begin(ctx, s.DB, ann, "bot", "c", "fir\x00st"), End(ctx, s.DB, ann, "bot", "c", 1),
		Begin(ctx, s.DB, ann, "bot", "c", "second"), End(ctx, s.DB, ann, "bot", "c", 0), Begin(ctx, s.DB, bob, "bot", "c", "his"))
	wantChats(t, s, ann, "c fir\x00st 3")

	// A run that ends after the deletion does not bring the chat back.
	check(t, Delete(ctx, s.DB, ann, ref), End(ctx, s.DB, ann, "bot", "c", 1))
	wantChats(t, s, ann)
	wantChats(t, s, bob, "c his 1")
	if err := Delete(ctx, s.DB, ann, ref); !exitcode.HasReason(err, "chat_not_found") {
		t.Errorf("deleting twice gave %v", err)
	}
	check(t, Begin(ctx, s.DB, ann, "bot", "c", "afresh"))
	wantChats(t, s, ann, "c afresh 1")
}

func TestPagesPutTheLastUsedFirstAndSplitTies(t *testing.T) {
	s, ctx := newStore(t), t.Context()
	for _, id := range []string{"a", "b", "c", "d", "e"} {
		check(t, Begin(ctx, s.DB, ann, "bot", id, "hi"))
	}
	_, err := s.DB.ExecContext(ctx, "UPDATE chats SET changed_at = 1")
	check(t, err, End(ctx, s.DB, ann, "bot", "b", 1))
	wantChats(t, s, ann, "b hi 2", "e hi 1", "d hi 1", "c hi 1", "a hi 1")
}

func TestWatchTellsOfEachOwnChangeOnce(t *testing.T) {
	s := newStore(t)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute) // Only so that a fault cannot hang.
	defer stop()
	check(t, Begin(ctx, s.DB, ann, "bot", "earlier", "hi"))
	enough := errors.New("enough")
	var heard []string
	err := s.Watch(ctx, ann, api.AgentRef{Agent: "bot"}, func(event api.Event) error {
		switch heard = append(heard, string(event.Data)); len(heard) {
		case 1:
			return errors.Join(Begin(ctx, s.DB, bob, "bot", "his", "hi"), Begin(ctx, s.DB, ann, "bot", "c", "hi"))
		case 2:
			return Delete(ctx, s.DB, ann, api.ChatRef{Agent: "bot", Chat: "c"})
		}
		return enough
	})
	want := []string{`{"changeKind":"sync"}`, `{"conversationId":"c","changeKind":"UPDATED"}`, `{"conversationId":"c","changeKind":"DELETED"}`}
	if !errors.Is(err, enough) || !slices.Equal(heard, want) {
		t.Errorf("heard %s, then %v", heard, err)
	}
}
