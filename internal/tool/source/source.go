// Package source reads the specs that say where a tool comes from. A spec
// travels in other people's files, so it names a published package or an
// address, and never a command.
package source

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"fruxon/internal/base/lazy"
	"fruxon/internal/exitcode"
)

// Scheme is the kind of a source.
type Scheme string

const (
	NPM   Scheme = "npm"
	UVX   Scheme = "uvx"
	Pipx  Scheme = "pipx"
	HTTPS Scheme = "https"
	HTTP  Scheme = "http"
)

const (
	longestPackage = 200 // With its version, it names a folder.
	longestURL     = 2048
)

// Spec has either a Package, perhaps with an exact Version, or a URL.
type Spec struct {
	Scheme  Scheme
	Package string
	Version string
	URL     string
}

func pattern(expression string) func(string) bool {
	compiled := lazy.Regexp("^(?:" + expression + ")$")
	return func(text string) bool { return compiled().MatchString(text) }
}

var (
	isNPMName     = pattern(`(@[A-Za-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*`)
	isPyPIName    = pattern(`[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?`)
	isNPMVersion  = pattern(`\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?`)
	isPyPIVersion = pattern(`(\d+!)?\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[0-9a-z.]+)?`)
	isArchive     = pattern(`(?i).*\.(tgz|tar|gz|bz2|xz|tbz|txz|tlz|lz|lzma|zst|zip|whl)`) // Installers take it for a file.
	isURLText     = pattern(`[\w.~:/?@&=+,%\[\]-]+`)
	isFezName     = pattern(`fez-[A-Za-z0-9][\w-]*`)
)

// Parse checks a spec. Its errors never repeat the text, which may hold a password.
func Parse(spec string) (Spec, error) {
	spec = strings.TrimSpace(spec)
	if IsGitHub(spec) {
		return Spec{}, notAServer(spec)
	}
	return ParseStored(spec)
}

// ParseStored also takes a GitHub link for an address, as earlier releases did when they wrote a catalog.
func ParseStored(spec string) (Spec, error) {
	prefix, rest, _ := strings.Cut(spec, ":")
	switch scheme := Scheme(strings.ToLower(prefix)); scheme {
	case NPM, UVX, Pipx:
		return parsePackage(scheme, rest)
	case HTTPS, HTTP:
		return parseURL(spec)
	}
	return Spec{}, invalid("A source starts with npm:, uvx:, pipx: or https://. A program of your own is defined with tools add --command.")
}

func parsePackage(scheme Scheme, text string) (Spec, error) {
	isName, isVersion := isNPMName, isNPMVersion
	if scheme != NPM {
		isName, isVersion = isPyPIName, isPyPIVersion
		text = strings.Replace(text, "==", "@", 1)
	}
	spec := Spec{Scheme: scheme, Package: text}
	at := strings.LastIndex(text, "@")
	if at > 0 {
		spec.Package, spec.Version = text[:at], text[at+1:]
	}
	switch {
	case len(text) > longestPackage || !isName(spec.Package) || isArchive(spec.Package):
		return Spec{}, invalid("What follows %s: is not the name of a published package.", scheme)
	case at > 0 && (!isVersion(spec.Version) || isArchive(spec.Version)):
		return Spec{}, invalid("A source's version is exact, as in 1.2.3, or is left out.")
	}
	return spec, nil
}

func parseURL(text string) (Spec, error) {
	address, err := url.Parse(text)
	if err != nil || len(text) > longestURL || !isURLText(text) || address.Hostname() == "" || strings.Contains(address.Host, "%") || !isURLText(address.Host) || !isPort(address.Port()) {
		return Spec{}, invalid("The source is not a plain web address.").
			WithHint("Write it as https://HOST/PATH, with no fragment, and percent-encode spaces and shell characters.")
	}
	if address.User != nil {
		return Spec{}, invalid("A source's address cannot hold a user or a password.").
			WithHint("Declare --header Authorization, and store its value with fruxon tools secret set.")
	}
	address.Host = strings.ToLower(address.Host)
	if Scheme(address.Scheme) == HTTP && !isLoopback(address.Hostname()) {
		return Spec{}, invalid("Plain http is only for localhost, 127.0.0.1 and [::1].").WithHint("Use the server's https:// address.")
	}
	return Spec{Scheme: Scheme(address.Scheme), URL: address.Scheme + "://" + address.Host + afterHost(text)}, nil
}

// afterHost is the path and query as written, which a server may tell from any other spelling.
func afterHost(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	if at := strings.IndexAny(rest, "/?"); at >= 0 {
		return rest[at:]
	}
	return ""
}

func isPort(port string) bool {
	number, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil && number > 0
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

func invalid(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_source", format, args...).
		WithHint("Write npm:PACKAGE, uvx:PACKAGE or pipx:PACKAGE, each with an optional @VERSION, or an https:// address.")
}

// String is the spec in the form that Parse reads back.
func (s Spec) String() string {
	switch {
	case s.URL != "":
		return s.URL
	case s.Version != "":
		return string(s.Scheme) + ":" + s.Package + "@" + s.Version
	}
	return string(s.Scheme) + ":" + s.Package
}

// Implied is the source that a bare name stands for, or "". Only fez-* has
// one, as a single owner holds that whole npm scope.
func Implied(name string) string {
	if !isFezName(name) {
		return ""
	}
	return "npm:@fezchat/" + strings.TrimPrefix(name, "fez-")
}
