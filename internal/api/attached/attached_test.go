package attached

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

func given(name, data string) []api.Attachment {
	return []api.Attachment{{Name: name, Data: base64.StdEncoding.EncodeToString([]byte(data))}}
}

func TestTextHasOneDigestHoweverItWasSaved(t *testing.T) {
	for _, saved := range []string{"a\nb", "a\r\nb", "\uFEFFa\nb", "\xFF\xFEa\x00\r\x00\n\x00b\x00"} {
		if file, err := New("n.csv", []byte(saved)); err != nil || file.Digest != Digest([]byte("a\nb")) || file.MediaType != Text {
			t.Errorf("%q: %+v, %v", saved, file, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	// It is not base64, so only a check that comes before decoding can call it too large.
	large := []api.Attachment{{Name: "a", Data: strings.Repeat("!", 23<<20)}}
	for i, c := range []struct {
		reason string
		files  []api.Attachment
	}{
		{"attachment_too_large", large},
		{"attachment_too_large", slices.Repeat([]api.Attachment{{Name: "a", Data: large[0].Data[:20<<20]}}, 3)},
		{"too_many_attachments", slices.Repeat(given("a", "a"), 21)},
		{"invalid_attachment", []api.Attachment{{Name: "a", Data: "data:text/plain;base64,YQ=="}}},
		{"invalid_attachment", given("../a", "a")},
		{"invalid_attachment", given("..", "a")},
		{"invalid_attachment", given("a", "\uFEFF")},
		{"invalid_attachment", given("a.PDF", "<html>Not found</html>")},
		{"invalid_attachment", given("a.png", "\x89PNG\r\n\x1a\n")},
		{"unsupported_attachment", given("a.docx", "PK\x03\x04\x00")},
	} {
		if _, err := Gather(c.files, nil, nil); !exitcode.HasReason(err, c.reason) {
			t.Errorf("case %d: got %v, want %s", i, err, c.reason)
		}
	}
}

func TestARefusalNamesTheCauseAndTheFix(t *testing.T) {
	for _, c := range []struct{ name, data, cause, fix string }{
		{"menu.csv", "caf\xe9,3", "Windows-1252", "CSV UTF-8"},
		{"menu.txt", "\x93\xfa\x96\x7b", "Shift-JIS", "Save it as UTF-8"},
		{"terms.DOCX", "PK\x03\x04\x00", "is not a PNG", "In Word"},
		{"menu.xlsx", "PK\x03\x04\x00", "is not a PNG", "CSV UTF-8"},
	} {
		_, err := New(c.name, []byte(c.data))
		got := exitcode.From(err)
		if strings.Count(got.Message, c.name) != 1 || !strings.Contains(got.Message, c.cause) || !strings.Contains(got.Hint, c.fix) {
			t.Errorf("%s: got %q, with the hint %q", c.name, got.Message, got.Hint)
		}
	}
}
