package trigger

import (
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/lazy"
)

var (
	orderings = []string{"GREATER_THAN", "GREATER_THAN_OR_EQUAL", "LESS_THAN", "LESS_THAN_OR_EQUAL"}
	unary     = []string{"EXISTS", "NOT_EXISTS", "IS_EMPTY", "IS_NOT_EMPTY"}
	binary    = []string{"EQUALS", "NOT_EQUALS", "CONTAINS", "NOT_CONTAINS", "STARTS_WITH", "ENDS_WITH", "MATCHES", "NOT_MATCHES"}
	listed    = []string{"IN", "NOT_IN"}
)

// Passes applies a filter. If one condition is to blame for a refusal, culprit is its index.
func Passes(filter *api.TriggerFilter, event Event) (passes bool, culprit *int) {
	if filter == nil || len(filter.Conditions) == 0 {
		return true, nil
	}
	needsAll := filter.Match != "ANY"
	for i, condition := range filter.Conditions {
		if held := holds(condition, event.at(condition.Path)); held && !needsAll {
			return true, nil
		} else if !held && needsAll {
			return false, &i
		}
	}
	return needsAll, nil
}

func holds(c api.FilterCondition, got json.RawMessage) bool {
	if positive := strings.Replace(c.Operator, "NOT_", "", 1); positive != c.Operator {
		c.Operator = positive
		return !holds(c, got)
	}
	if got == nil {
		return c.Operator == "IS_EMPTY"
	}
	fold := func(value json.RawMessage) string {
		if c.CaseSensitive {
			return jsontext.Text(value)
		}
		return strings.ToLower(jsontext.Text(value))
	}
	equal := func(a, b json.RawMessage) bool {
		// Two strings are compared as text, so that the code "1.0" is not "1".
		if x, y := number(a), number(b); x != nil && y != nil && (a[0] != '"' || b[0] != '"') {
			return x.Cmp(y) == 0
		}
		return fold(a) == fold(b) || jsontext.Equal(a, b)
	}
	switch c.Operator {
	case "EXISTS":
		return true
	case "IS_EMPTY":
		return slices.ContainsFunc([]string{`""`, "[]", "{}"}, func(empty string) bool { return jsontext.Equal(got, []byte(empty)) })
	case "EQUALS":
		return equal(got, c.Value)
	case "IN":
		return slices.ContainsFunc(c.Values, func(value json.RawMessage) bool { return equal(got, value) })
	case "CONTAINS":
		var items []json.RawMessage
		if json.Unmarshal(got, &items) == nil {
			return slices.ContainsFunc(items, func(item json.RawMessage) bool { return equal(item, c.Value) })
		}
		return strings.Contains(fold(got), fold(c.Value))
	case "STARTS_WITH":
		return strings.HasPrefix(fold(got), fold(c.Value))
	case "ENDS_WITH":
		return strings.HasSuffix(fold(got), fold(c.Value))
	case "MATCHES":
		compiled, err := pattern(c)
		return err == nil && compiled.MatchString(jsontext.Text(got))
	}
	order, ordered := compare(got, c.Value)
	if order == 0 {
		return ordered && strings.HasSuffix(c.Operator, "_OR_EQUAL")
	}
	return (order > 0) == strings.HasPrefix(c.Operator, "GREATER")
}

func pattern(c api.FilterCondition) (*regexp.Regexp, error) {
	if c.CaseSensitive {
		return regexp.Compile(jsontext.Text(c.Value))
	}
	return regexp.Compile("(?i)" + jsontext.Text(c.Value))
}

// compare orders two numbers, or two RFC 3339 times.
func compare(a, b json.RawMessage) (order int, ordered bool) {
	if x, y := number(a), number(b); x != nil && y != nil {
		return x.Cmp(y), true
	}
	x, notX := time.Parse(time.RFC3339, jsontext.Text(a))
	y, notY := time.Parse(time.RFC3339, jsontext.Text(b))
	if notX != nil || notY != nil {
		return 0, false
	}
	return x.Compare(y), true
}

// The bounds keep a sender from making a comparison slow.
var decimal = lazy.Regexp(`^-?\d+(\.\d+)?([eE][+-]?\d{1,4})?$`)

const longestNumber = 10_000

// number reads a number, or a string that holds one, exactly. It is nil for anything else.
func number(value json.RawMessage) *big.Rat {
	text := jsontext.Text(value)
	if len(text) > longestNumber || !decimal().MatchString(text) {
		return nil
	}
	exact, _ := new(big.Rat).SetString(text)
	return exact
}
