package frames

import (
	"strings"
	"testing"
	"unicode/utf8"

	"fruxon/internal/base/redact"
	"fruxon/internal/engine"
)

func TestALongResultIsShownWithNoHalfCharacterOrSecret(t *testing.T) {
	const secret = "hunter2222"
	long := "a" + strings.Repeat("世", longestShown/4-2) + secret + strings.Repeat("世", longestShown)
	shown := Shown(engine.Output{Text: long}, redact.New(redact.Secret{Label: "[pin]", Value: secret})).Text
	if !utf8.ValidString(shown) || len(shown) > longestShown+100 || strings.Contains(shown, "hunt") {
		t.Errorf("%d bytes, with %q at the cut", len(shown), shown[longestShown*3/4-20:longestShown*3/4+20])
	}
}
