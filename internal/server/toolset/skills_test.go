package toolset

import (
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPagesAddUpToTheText(t *testing.T) {
	text, read, pages := strings.Repeat("€", skillPage), "", 0
	for offset, cut := 0, true; cut; pages++ {
		var page, next string
		page, next, cut = strings.Cut(pageOf(text, offset), "\n\n[Cut here. For the rest, call again with offset ")
		if len(page) > skillPage || !utf8.ValidString(page) {
			t.Fatalf("the page at %d has %d bytes, or half a character", offset, len(page))
		}
		read += page
		offset, _ = strconv.Atoi(strings.TrimSuffix(next, ".]"))
	}
	if read != text || pages != 4 {
		t.Errorf("%d pages gave %d of %d bytes", pages, len(read), len(text))
	}
}
