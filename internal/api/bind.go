package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// Wire is a request's fields, sorted into their places in HTTP.
type Wire struct {
	Path   map[string]string
	Query  url.Values
	Header http.Header
	Body   []byte
}

// Form is a body that is multipart/form-data, and not JSON. Its request has a Content-Type field.
type Form []byte

// The places of a request's fields, by their names in OpenAPI.
const (
	InPath   = "path"
	InQuery  = "query"
	InHeader = "header"
	InBody   = "body"
)

// Place says where a field of a request travels, if anywhere, and under what name.
func Place(field reflect.StructField) (place, name string) {
	for _, place := range []string{InPath, InQuery, InHeader} {
		if name := field.Tag.Get(place); name != "" {
			return place, name
		}
	}
	if field.Name == "Body" {
		return InBody, ""
	}
	return "", ""
}

// Encode sorts the fields of a request struct. Zero values are left out of the query and headers.
func Encode(request any) (Wire, error) {
	wire := Wire{Path: map[string]string{}, Query: url.Values{}, Header: http.Header{}}
	value := reflect.ValueOf(request)
	for _, field := range reflect.VisibleFields(value.Type()) {
		content := value.FieldByIndex(field.Index)
		switch place, name := Place(field); {
		case place == InPath:
			wire.Path[name] = fmt.Sprint(content.Interface())
		case place == InBody && field.Type == reflect.TypeFor[Form]():
			wire.Body = content.Bytes()
		case place == InBody:
			var err error
			if wire.Body, err = jsontext.Marshal(content.Interface()); err != nil {
				return Wire{}, err
			}
		case content.IsZero():
		case place == InHeader:
			wire.Header.Set(name, fmt.Sprint(reflect.Indirect(content).Interface()))
		case place == InQuery && content.Kind() == reflect.Slice:
			for _, item := range content.Seq2() {
				wire.Query.Add(name, fmt.Sprint(item.Interface()))
			}
		case place == InQuery:
			wire.Query.Set(name, fmt.Sprint(reflect.Indirect(content).Interface()))
		}
	}
	return wire, nil
}

// Decode is the inverse of Encode. It fills the struct that request points to.
func Decode(wire Wire, request any) error {
	value := reflect.ValueOf(request).Elem()
	var applied []string
	for _, field := range reflect.VisibleFields(value.Type()) {
		content := value.FieldByIndex(field.Index)
		place, name := Place(field)
		var words []string
		switch {
		case place == InPath:
			words = []string{wire.Path[name]}
		case place == InQuery:
			words, applied = wire.Query[name], append(applied, name)
		case place == InHeader:
			words = wire.Header.Values(name)
		case place == InBody && field.Type == reflect.TypeFor[Form]():
			content.SetBytes(wire.Body)
		case place == InBody && len(wire.Body) > 0:
			if err := json.Unmarshal(wire.Body, content.Addr().Interface()); err != nil {
				return exitcode.New(exitcode.Validation, "invalid_request", "The request body is invalid: %w.", err)
			}
		}
		for _, word := range words {
			if setWord(content, word) != nil {
				return exitcode.New(exitcode.Validation, "invalid_request", "%q is not a valid %s.", word, name)
			}
		}
	}
	return checkApplied(wire.Query, applied)
}

// checkApplied refuses a key that the route would ignore, as a filter that is lost looks like an answer.
// The keys of paging are no filters: a list that has no pages comes whole.
func checkApplied(query url.Values, applied []string) error {
	for _, key := range slices.Sorted(maps.Keys(query)) {
		if !slices.Contains(applied, key) && key != "pageSize" && key != "pageToken" {
			return exitcode.New(exitcode.Validation, "unsupported_capability", "This server does not apply the query key %.80q on this route.", key).
				WithHint("Leave it out. The keys that it applies here: %s.", cmp.Or(strings.Join(applied, ", "), "none"))
		}
	}
	return nil
}

func setWord(field reflect.Value, word string) error {
	switch field.Kind() {
	case reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return setWord(field.Elem(), word)
	case reflect.Slice:
		field.Set(reflect.Append(field, reflect.Zero(field.Type().Elem())))
		return setWord(field.Index(field.Len()-1), word)
	case reflect.Int, reflect.Int64:
		// If-Match may come quoted, as an entity tag.
		number, err := strconv.ParseInt(strings.Trim(word, `"`), 10, 64)
		field.SetInt(number)
		return err
	case reflect.Bool:
		on, err := strconv.ParseBool(word)
		field.SetBool(on)
		return err
	}
	// PostgreSQL fails a query that holds NUL or invalid UTF-8, where such a word should only match nothing.
	field.SetString(strings.ToValidUTF8(strings.ReplaceAll(word, "\x00", "\uFFFD"), "\uFFFD"))
	return nil
}

// Expand fills the route's path. No value can reach another route.
func (r Route) Expand(values map[string]string) string {
	path := r.Path
	for name, value := range values {
		path = strings.Replace(path, "{"+name+"}", EscapeSegment(value), 1)
	}
	return path
}

// EscapeSegment makes a value one path segment, with no :verb and no dot segment.
func EscapeSegment(value string) string {
	escaped := strings.ReplaceAll(url.PathEscape(value), ":", "%3A")
	if value == "." || value == ".." {
		return strings.ReplaceAll(escaped, ".", "%252E")
	}
	return escaped
}

// Match is the inverse of Expand.
func (r Route) Match(escapedPath string) (map[string]string, bool) {
	if strings.Count(r.Path, "/") != strings.Count(escapedPath, "/") {
		return nil, false
	}
	segments := strings.Split(escapedPath, "/")
	values := map[string]string{}
	for i, pattern := range strings.Split(r.Path, "/") {
		wanted, wantedVerb, _ := strings.Cut(pattern, ":")
		got, verb, _ := strings.Cut(segments[i], ":")
		name, isField := strings.CutPrefix(wanted, "{")
		value, err := url.PathUnescape(got)
		if err != nil || verb != wantedVerb || !isField && got != wanted {
			return nil, false
		}
		if isField {
			values[strings.TrimSuffix(name, "}")] = value
		}
	}
	return values, true
}
