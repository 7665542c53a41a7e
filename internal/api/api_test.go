package api

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"path"
	"reflect"
	"testing"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

func TestNoIDReachesAnotherRoute(t *testing.T) {
	routes := []Route{Route(GetRevision), Route(DeployRevision), Route(GetDraft), Route(UndoDraft), Route(ListRevisions), Route(GetAgent), Route(ListAgents)}
	for _, id := range []string{"bot", "a/revisions", "1:deploy", "1/draft:undo", "../..", "a?b#c", "%2F", "%", "{revision}", "{agent}", "a b+\\\n\x00", "é🦊", ".", ".."} {
		for _, route := range routes[:4] {
			values := map[string]string{"agent": id, "revision": id}
			address, err := url.Parse(route.Expand(values))
			if err != nil {
				t.Fatal(err)
			}
			sent := path.Clean(address.EscapedPath()) // As a proxy would.
			for _, candidate := range routes {
				got, matched := candidate.Match(sent)
				// A dot segment cannot travel, so it arrives as an id that names nothing.
				if matched != (candidate == route) || matched && id != "." && id != ".." && !maps.Equal(got, values) {
					t.Errorf("%q sent as %s: %s gives %q, %v", id, sent, candidate.Path, got, matched)
				}
			}
		}
	}
}

type everything struct {
	DraftRef
	Paging
	Tags []string `query:"tag"`
	All  bool     `query:"all"`
	Body json.RawMessage
}

func TestEncodeThenDecode(t *testing.T) {
	for _, request := range []everything{
		{Body: json.RawMessage("{}")},
		{DraftRef: DraftRef{IfMatch: new(0)}, Body: json.RawMessage("[]")},
		{DraftRef{RevisionRef{"a/b", 3}, new(7)}, Paging{5, "x&y=é"}, []string{"a,b", ""}, true, json.RawMessage(`{"z":12345678901234567890,"a":"<\u0000"}`)},
	} {
		wire, err := Encode(request)
		if err != nil {
			t.Fatal(err)
		}
		var got everything
		if err := Decode(wire, &got); err != nil || !reflect.DeepEqual(got, request) {
			t.Errorf("%+v came back as %+v, %v", request, got, err)
		}
	}
}

func TestDecodeRefusesWhatDoesNotFit(t *testing.T) {
	first := map[string]string{"revision": "1"}
	for _, wire := range []Wire{
		{Path: map[string]string{"revision": "99999999999999999999"}},
		{Path: first, Query: url.Values{"all": {"maybe"}}},
		{Path: first, Header: http.Header{"If-Match": {"latest"}}},
		{Path: first, Body: []byte("{")},
	} {
		if err := Decode(wire, new(everything)); !exitcode.HasReason(err, "invalid_request") {
			t.Errorf("%+v: got %v", wire, err)
		}
	}
}

func TestDecodeTidiesWords(t *testing.T) {
	var got DraftRef
	err := Decode(Wire{Path: map[string]string{"agent": "a\x00b\xff", "revision": "1"}, Header: http.Header{"If-Match": {`"4"`}}}, &got)
	if want := (DraftRef{RevisionRef{"a\ufffdb\ufffd", 1}, new(4)}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestABodyCannotForgeItsRevisionsHead(t *testing.T) {
	head := RevisionHead{AgentID: "bot", AgentRevision: 2, CreatedBy: "ann"}
	var got Revision
	err := json.Unmarshal(jsontext.Of(Revision{head, json.RawMessage(`{"z":12345678901234567890,"createdBy":"bob","IsCurrent":true,"definition":{}}`)}), &got)
	if err != nil || got.RevisionHead != head || string(got.Body) != `{"z":12345678901234567890,"definition":{}}` {
		t.Errorf("got %+v with %s, %v", got.RevisionHead, got.Body, err)
	}
}

func TestAsDraft(t *testing.T) {
	for body, want := range map[string]string{
		`{"definition":{},"z":1}`:                             `{"definition":{},"z":1}`,
		`{"flow":null,"definition":{}}`:                       `{"definition":{}}`,
		`{"flow":{"steps":[{"id":"s","provider":{}}]},"z":1}`: `{"z":1,"definition":{"provider":{}}}`,
		`{"flow":{"steps":[{"provider":{}},{}]}}`:             "",
	} {
		got, err := Revision{Body: json.RawMessage(body)}.AsDraft()
		if string(got) != want || exitcode.HasReason(err, "legacy_flow_body") != (want == "") {
			t.Errorf("%s gave %s, %v", body, got, err)
		}
	}
}

func TestAPageMayBeABareList(t *testing.T) {
	for text, token := range map[string]string{" [1]": "", `{"items":[1],"nextPageToken":"n"}`: "n"} {
		var page Page[int]
		if err := json.Unmarshal([]byte(text), &page); err != nil || !reflect.DeepEqual(page, Page[int]{[]int{1}, token}) {
			t.Errorf("%s gave %+v, %v", text, page, err)
		}
	}
}
