package toolset

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/model"
	"fruxon/internal/server/runner"
)

const readResultSchema = `{"type":"object","required":["handle"],"properties":{
"handle":{"type":"string"},
"offset":{"type":"integer","minimum":0,"description":"Where to start."},
"query":{"type":"string","description":"List the places that hold this text."}}}`

// keptResults is the tool that reads what the conversation shows only in part.
func keptResults(run *runner.Run) Tool {
	function := builtInFunction(api.ReadResult, "Read a result", "Reads or searches a result that was cut or left out.", readResultSchema)
	function.ReadsResults = true
	function.Call = func(ctx context.Context, arguments json.RawMessage) engine.Output {
		var asked struct {
			Handle string  `json:"handle"`
			Offset float64 `json:"offset"` // The schema takes 1.0 for an integer.
			Query  string  `json:"query"`
		}
		if err := json.Unmarshal(arguments, &asked); err != nil {
			return failed("The arguments do not fit: %v", err)
		}
		text, pageTokens, err := run.WholeResult(ctx, strings.TrimSpace(asked.Handle))
		if err != nil {
			return failed("%v", err)
		}
		if asked.Offset > float64(len(text)) {
			return failed("The result ends at offset %d.", len(text))
		}
		from := characterAt(text, int(asked.Offset))
		if asked.Query != "" {
			return engine.Output{Text: searchResult(text, from, asked.Query, pageTokens)}
		}
		return engine.Output{Text: pageOfResult(text, from, pageTokens)}
	}
	return Functions{function}
}

// characterAt moves an offset back to where a character begins.
func characterAt(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// shortestPage keeps a tiny limit from giving pages that never get on.
const shortestPage = 20

func pageOfResult(text string, from int, tokens int64) string {
	page := model.Clip(text[from:], max(tokens, shortestPage))
	if end := from + len(page); end < len(text) {
		return fmt.Sprintf("%s\n[Cut at offset %d of %d.]", page, end, len(text))
	}
	return page
}

// searchResult lists each place that holds the query, in any letter case, with the text around it.
func searchResult(text string, from int, query string, tokens int64) string {
	const around, longestQuery = 120, 1000
	pattern := regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(query[:min(len(query), longestQuery)], "")))
	var places []string
	for from < len(text) {
		match := pattern.FindStringIndex(text[from:])
		if match == nil {
			break
		}
		start, end := from+match[0], from+match[1]
		if tokens <= 0 && places != nil {
			places = append(places, fmt.Sprintf("[There are more: search again from offset %d.]", start))
			break
		}
		before := text[characterAt(text, max(start-around, 0)):start]
		before = before[strings.LastIndexByte(before, '\n')+1:]
		after, _, _ := strings.Cut(text[end:characterAt(text, min(end+around, len(text)))], "\n")
		place := fmt.Sprintf("%d: %s%s%s", start-len(before), before, text[start:end], after)
		places, tokens = append(places, place), tokens-model.Tokens(place)
		from = max(end+len(after), start+1)
	}
	if places == nil {
		return "The result does not hold that text."
	}
	return strings.Join(places, "\n")
}
