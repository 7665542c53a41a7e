package media

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
	"fruxon/internal/model/provider/providertest"
	"fruxon/internal/server/store/attachments"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func blank(t *testing.T, width, height int) []byte {
	var encoded bytes.Buffer
	check(t, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, height))))
	return encoded.Bytes()
}

func sender(t *testing.T, id string, stored attachments.Bytes, replies ...providertest.Reply) (*Sender, *providertest.Server) {
	server := providertest.Start(t, replies...)
	endpoint := provider.Endpoint{BaseURL: server.URL, APIKey: "only-for-this-test"}
	client, err := provider.New(provider.Config{ID: id, Model: "m", Endpoint: endpoint})
	check(t, err)
	read := func(_ context.Context, digest string) ([]byte, error) { return stored[digest], nil }
	return &Sender{Model: client, Reading: provider.Reads(id, "m"), Read: read}, server
}

// send returns the last request's body, and the turn's warnings.
func send(t *testing.T, s *Sender, server *providertest.Server, messages ...model.Message) (body, warnings string) {
	t.Helper()
	turn, err := s.Next(t.Context(), model.Request{Messages: messages}, func(string) {})
	check(t, err)
	requests := server.Requests()
	return string(requests[len(requests)-1].Body), strings.Join(turn.Warnings, "\n")
}

func called(id string, images []model.Image) []model.Message {
	return []model.Message{
		{Turn: &model.Turn{ToolCalls: []model.ToolCall{{ID: id, Name: "look", Arguments: json.RawMessage("{}")}}}},
		{Results: []model.ToolResult{{CallID: id, Name: "look", Images: images}}},
	}
}

func TestClaudeIsSentNoImageBeyondItsLimits(t *testing.T) {
	tall := blank(t, 128, 9000)
	output := FitResult(engine.Output{Images: []model.Image{{Data: tall}, {Data: tall[:60]}}})
	kept, stored := Split(engine.Entry{Result: &engine.Result{Output: output}})
	if row := string(jsontext.Of(kept)); strings.Contains(row, `"data"`) || len(stored) != 1 || !strings.Contains(row, "cannot be decoded") {
		t.Fatalf("the journal got %s, and the store %d images", row, len(stored))
	}
	messages := []model.Message{model.UserText("Look.")}
	for i := range 120 {
		messages = append(messages, called(fmt.Sprint("c", i), kept.Result.Images)...)
	}
	var released engine.Entry
	row := `{"result":{"images":[{"mediaType":"image/png","data":"` + base64.StdEncoding.EncodeToString(tall) + `"}]}}`
	check(t, json.Unmarshal([]byte(row), &released))
	messages = append(messages, called("inline", released.Result.Images)...)

	s, server := sender(t, "anthropic", stored)
	body, warnings := send(t, s, server, messages...)
	sent := regexp.MustCompile(`"data":"([^"]*)"`).FindAllStringSubmatch(body, -1)
	if len(sent) != 70 || strings.Count(body, "was left out") != 51 || !strings.Contains(warnings, "no room") {
		t.Errorf("%d images were sent, with the warnings %q", len(sent), warnings)
	}
	for _, match := range sent {
		header, err := png.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(match[1])))
		if err != nil || header.Height != 2000 {
			t.Fatalf("%+v, %v", header, err)
		}
	}
	if images := messages[2].Results[0].Images; len(images) != 1 || images[0].Data != nil {
		t.Error("the conversation itself was changed")
	}
}

func attaching(kind model.PartKind, name, mediaType string) model.Message {
	file := model.Part{Kind: kind, Name: name, MediaType: mediaType, Digest: name}
	return model.Message{Parts: []model.Part{file, {Kind: model.TextPart, Text: "See."}}}
}

func TestARunsOwnFileOutlastsEarlierOnes(t *testing.T) {
	s, server := sender(t, "anthropic", attachments.Bytes{"old.pdf": []byte("%PDF-old"), "new.pdf": []byte("%PDF-new")})
	s.HasOwn, s.Reading.MostBytes = true, 10
	body, _ := send(t, s, server, attaching(model.FilePart, "old.pdf", "application/pdf"), model.Message{Turn: &model.Turn{Text: "Yes."}},
		attaching(model.FilePart, "new.pdf", "application/pdf"))
	if !strings.Contains(body, "old.pdf was left out") || !strings.Contains(body, `"title":"new.pdf"`) {
		t.Error(body)
	}
}

func TestAnEarlierImageThatAServerRefusesBecomesANote(t *testing.T) {
	refusal := providertest.Reply{Status: http.StatusBadRequest, Body: `{"error":{"message":"This model does not support image input."}}`}
	s, server := sender(t, "ollama", attachments.Bytes{"a.png": blank(t, 1, 1)}, refusal, providertest.Reply{Text: "OK"})
	body, warnings := send(t, s, server, attaching(model.ImagePart, "a.png", "image/png"), model.Message{Turn: &model.Turn{Text: "Yes."}},
		model.UserText("And now?"))
	if strings.Contains(body, "base64") || !strings.Contains(body, "a.png was left out") || !strings.Contains(warnings, "a.png") {
		t.Error(body, warnings)
	}
}

func TestOnlyScalingThatTakesAwayMuchIsTold(t *testing.T) {
	for size, want := range map[[2]int]string{
		{117, 16000}: "[An image was scaled from 117×16000 to 14×2000, so its text may be unreadable.]",
		{117, 2532}:  "",
		{4100, 2100}: "",
	} {
		if got := FitResult(engine.Output{Images: []model.Image{{Data: blank(t, size[0], size[1])}}}).Text; got != want {
			t.Errorf("%v: got %q, want %q", size, got, want)
		}
	}
}
