package passages

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"fruxon/internal/base/plaintext"
)

const (
	maxPassageBytes = 2000
	maxHeadingRunes = 200
)

// outline turns a document's headings and text, given in order, into passages.
type outline struct {
	passages []Passage
	size     int // Of all that was written, and of the headings that each passage repeats.
	page     int
	levels   []int // Of headings.
	headings []string
	section  strings.Builder
}

func (o *outline) full() bool { return o.size > maxTextBytes }

func (o *outline) write(text string) {
	if o.size += len(text); !o.full() {
		o.section.WriteString(text)
	}
}

// heading starts a section. Level 1 is the outermost, and 0 is a title above them all.
func (o *outline) heading(level int, title string) {
	title = plaintext.Excerpt(title, maxHeadingRunes)
	if title == "" {
		return
	}
	o.endSection(level)
	kept, _ := slices.BinarySearch(o.levels, level)
	o.levels, o.headings = o.levels[:kept], slices.Clip(o.headings[:kept])
	if kept == 1 && o.levels[0] == 0 && o.headings[0] == title { // A page often repeats its title.
		return
	}
	o.levels, o.headings = append(o.levels, level), append(o.headings, title)
}

// endSection cuts what was written since the last heading, before one of the next level.
func (o *outline) endSection(next int) {
	text := strings.TrimSpace(o.section.String())
	o.section.Reset()
	if last := len(o.levels) - 1; text == "" && last >= 0 && next <= o.levels[last] {
		text = o.headings[last] // No passage beneath it will carry this heading.
	}
	for text != "" && !o.full() {
		end := passageEnd(text)
		if piece := strings.TrimSpace(text[:end]); piece != "" {
			o.passages = append(o.passages, Passage{Headings: o.headings, Page: o.page, Text: piece})
			o.size += len(strings.Join(o.headings, ""))
		}
		text = strings.TrimLeftFunc(text[end:], unicode.IsSpace)
	}
}

// passageEnd prefers the end of a paragraph, then of a sentence, a line or a word.
func passageEnd(text string) int {
	if len(text) <= maxPassageBytes {
		return len(text)
	}
	end := maxPassageBytes
	for end > maxPassageBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	for _, marks := range [][]string{{"\n\n"}, {".\n", ". ", "? ", "! ", "。", "？", "！"}, {"\n"}, {" "}} {
		best := 0
		for _, mark := range marks {
			if at := strings.LastIndex(text[:end], mark); at >= 0 {
				best = max(best, at+len(mark))
			}
		}
		if best > maxPassageBytes/8 { // A scrap of a passage would answer nothing.
			return best
		}
	}
	return end
}
