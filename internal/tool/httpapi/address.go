package httpapi

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"fruxon/internal/api/template"
)

// splitURL cuts a URL's template before anything is filled in, so that no value
// can move to another part. The root is the scheme and host, or a setting that stands for them.
func splitURL(address string) (root, path, query string) {
	address, query, _ = strings.Cut(address, "?")
	start := 0
	if slash := strings.Index(address, "/"); slash > 0 && strings.HasPrefix(address[slash-1:], "://") {
		start = slash + 2
	}
	if end := strings.Index(address[start:], "/"); end >= 0 {
		return address[:start+end], address[start+end:], query
	}
	return address, "", query
}

// parseRoot reads an address that requests begin with. Its error does not quote it, as it may hold a secret.
func parseRoot(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.User != nil || strings.ContainsAny(address, "?#") {
		return nil, errors.New("the address must begin with http:// or https:// and a host, with no user or password")
	}
	return parsed, nil
}

// originOf gives an address's scheme, host and port, in one spelling.
func originOf(address *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), usualPort)
}

// root takes settings alone: no argument has a say in where a request goes.
func (t Tool) root(settings Values) (*url.URL, error) {
	root, _, _ := splitURL(t.Descriptor.APITool.URL)
	for _, name := range template.Names(root) {
		if !settings.has(name) {
			return nil, fmt.Errorf("the config has no %s", name)
		}
	}
	return parseRoot(template.Expand(root, settings.text))
}

// Host is the one that the tool calls under these settings, or "" if they give none.
func (t Tool) Host(settings Values) string {
	if root, err := t.root(settings); err == nil {
		return root.Hostname()
	}
	return ""
}

func (t Tool) address(settings, values Values) (*url.URL, error) {
	root, err := t.root(settings)
	if err != nil {
		return nil, err
	}
	_, path, query := splitURL(t.Descriptor.APITool.URL)
	if path, err = fillPath(path, values); err != nil {
		return nil, err
	}
	base := root.String()
	if path != "" {
		base = strings.TrimRight(base, "/")
	}
	address, err := url.Parse(base + path)
	if err != nil {
		return nil, errors.New("the path of the url is malformed")
	}
	fields, err := url.ParseQuery(query)
	if err != nil {
		return nil, errors.New("the query of the url is malformed")
	}
	address.RawQuery = fillFields(fields, t.Descriptor.APITool.QueryParameters, values)
	return address, nil
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func fillPath(path string, values Values) (string, error) {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		names := template.Names(segment)
		// Some servers decode %2F, read \ as /, or drop what follows a ; before they resolve dots.
		steps := strings.FieldsFunc(template.Expand(segment, values.text), func(r rune) bool { return strings.ContainsRune(`/\;`, r) })
		for _, name := range names {
			if strings.TrimSpace(values.text(name)) == "" || len(steps) == 0 || slices.ContainsFunc(steps, isDots) {
				return "", fmt.Errorf("%s is part of the path, so it cannot be empty, or step to . or .. in it", name)
			}
		}
		// Parsing keeps our escapes only if the literal text needs none.
		var filled strings.Builder
		for at, piece := range pieces(segment) {
			if at%2 == 1 {
				filled.WriteString(escape(values.text(piece)))
			} else if literal, err := url.Parse("/" + piece); err == nil {
				filled.WriteString(literal.EscapedPath()[1:])
			} else {
				return "", errors.New("the path of the url is malformed")
			}
		}
		segments[i] = filled.String()
	}
	return strings.Join(segments, "/"), nil
}

func isDots(step string) bool {
	step = strings.TrimFunc(step, func(r rune) bool { return r <= ' ' })
	return step == "." || step == ".."
}
