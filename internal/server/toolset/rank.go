package toolset

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
)

// rank returns the keys of the functions that match a query, the best first. A word counts
// for more the rarer it is, and for more in a name than in a description.
func rank(functions toolSearch, query string) []string {
	const longestQuery, inName, inToolName = 2000, 3.0, 1.5
	query = query[:min(len(query), longestQuery)]
	weights := map[string]map[string]float64{} // By term, then by key.
	for _, term := range terms(query) {
		weights[term] = map[string]float64{}
	}
	weigh := func(key, text string, weight float64) {
		all := slices.Compact(slices.Sorted(slices.Values(terms(text))))
		for _, term := range all {
			if byKey, asked := weights[term]; asked {
				byKey[key] += weight * (1 + 1/float64(len(all))) // A word says more of a short text.
			}
		}
	}
	var named []string
	written := writtenNames(query)
	for key, function := range functions {
		weigh(key, function.Name, inName)
		weigh(key, function.Tool, inToolName)
		weigh(key, function.Description, 1)
		// In a sentence, a name of one word is only a word.
		isName := len(words(function.Name)) > 1 || len(written) == 1
		if written[strings.ToLower(key)] || isName && written[strings.ToLower(function.Name)] {
			named = append(named, key)
		}
	}
	scores, best := map[string]float64{}, 0.0
	for _, term := range slices.Sorted(maps.Keys(weights)) { // In one order, as a sum of floats depends on it.
		for key, weight := range weights[term] {
			scores[key] += weight * math.Log(1+float64(len(functions))/float64(len(weights[term])))
			best = max(best, scores[key])
		}
	}
	maps.DeleteFunc(scores, func(_ string, score float64) bool { return score < best/3 })
	for _, key := range named {
		scores[key] += best + 1
	}
	return slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b))
	})
}

// writtenNames is all in a query that could be a function's whole name.
func writtenNames(query string) map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsFuncSeq(strings.ToLower(query), func(r rune) bool { return !inWord(r) && r != '_' && r != '-' }) {
		names[name] = true
	}
	return names
}

func inWord(r rune) bool { return unicode.In(r, unicode.L, unicode.M, unicode.N) }

// words splits sentences, snake_case and camelCase alike. In a script with no spaces, each character is a word.
func words(text string) (all []string) {
	unspaced := func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return !inWord(r) }) {
		runes, start := []rune(field), 0
		for i := 1; i < len(runes); i++ {
			endsAcronym := i+2 < len(runes) && unicode.IsLower(runes[i+1]) // As in HTTPServer, but not URLs.
			hump := unicode.IsUpper(runes[i]) && (!unicode.IsUpper(runes[i-1]) || endsAcronym)
			if hump || unspaced(runes[i]) || unspaced(runes[i-1]) {
				all, start = append(all, strings.ToLower(string(runes[start:i]))), i
			}
		}
		all = append(all, strings.ToLower(string(runes[start:])))
	}
	return all
}

const fillerWords = " a an and are at be by can do for from how i in is it me my of on or that the this to want what with you "

// terms are a text's telling words, without their English endings.
func terms(text string) (all []string) {
	for _, word := range words(text) {
		if strings.Contains(fillerWords, " "+word+" ") {
			continue
		}
		for _, ending := range []string{"s", "ing", "ed", "e", "i", "y"} {
			if stem, ends := strings.CutSuffix(word, ending); ends && len(stem) >= 3 && !strings.HasSuffix(word, "ss") {
				word = stem
			}
		}
		all = append(all, word)
	}
	return all
}
