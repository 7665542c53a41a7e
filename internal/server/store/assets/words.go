package assets

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxWordBytes leaves out what is data rather than a word. PostgreSQL refuses one of 2 KB.
const maxWordBytes = 200

// words splits a text as both the index and a question are split, so that the databases agree and see no punctuation.
// Stored indexes depend on it: a change needs a migration that indexes again.
func words(text string) []string {
	var found []string
	for _, run := range strings.FieldsFunc(fold(text), separates) {
		for run != "" {
			end := strings.IndexFunc(run, unspaced)
			if end == 0 {
				end = indexOrEnd(run, strings.IndexFunc(run, func(r rune) bool { return !unspaced(r) }))
				found = appendPairs(found, []rune(run[:end]))
			} else if end = indexOrEnd(run, end); end <= maxWordBytes && !isStopWord(run[:end]) {
				found = append(found, run[:end])
			}
			run = run[end:]
		}
	}
	return found
}

func indexOrEnd(text string, index int) int {
	if index < 0 {
		return len(text)
	}
	return index
}

// fold drops letter case, width and accents.
func fold(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		const firstAccent, lastAccent, softHyphen = 0x300, 0x36F, 0xAD
		if firstAccent <= r && r <= lastAccent || r == softHyphen {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r)) // Upper case first, which makes the two small sigmas one.
	}, norm.NFKD.String(text)))
}

func separates(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
}

// unspaced reports whether a letter's script puts no space after a word or, as Korean, joins particles to it.
func unspaced(r rune) bool {
	const firstThai = 0xE00
	return r >= firstThai && (r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer,
			unicode.Myanmar))
}

// appendPairs stands in for a dictionary: any two neighbours may be a word, and so may one Chinese character.
func appendPairs(found []string, letters []rune) []string {
	for i, letter := range letters {
		if len(letters) == 1 || unicode.Is(unicode.Han, letter) {
			found = append(found, string(letter))
		}
		if i > 0 {
			found = append(found, string(letters[i-1:i+1]))
		}
	}
	return found
}

// isStopWord names English words that nearly every passage and question has. Ranking them costs time, and tells nothing.
func isStopWord(word string) bool {
	switch word {
	case "a", "about", "am", "an", "and", "any", "are", "as", "at", "be", "been", "but", "by", "can", "could", "did", "do", "does",
		"for", "from", "had", "has", "have", "he", "her", "his", "how", "i", "if", "in", "into", "is", "it", "its", "me", "my", "no",
		"not", "of", "on", "or", "our", "s", "she", "should", "so", "t", "than", "that", "the", "their", "them", "then", "there",
		"these", "they", "this", "those", "to", "was", "we", "were", "what", "when", "where", "which", "who", "why", "will", "with",
		"would", "you", "your":
		return true
	}
	return false
}
