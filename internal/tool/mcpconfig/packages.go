package mcpconfig

import (
	"slices"
	"strings"
)

// Package gives the source spec and the arguments of a server that npx, uvx or
// pipx run starts. launched is true, with no spec, if the launcher has options
// that a spec cannot express.
func (s Server) Package() (spec string, args []string, launched bool) {
	words := append([]string{s.Program}, s.Args...)
	if len(words) > 2 && programName(words[0]) == "cmd" && strings.EqualFold(words[1], "/c") {
		words = words[2:]
	}
	scheme, rest := programName(words[0]), words[1:]
	switch {
	case scheme == "npx":
		scheme = "npm"
	case scheme == "pipx" && len(rest) > 0 && rest[0] == "run":
		rest = rest[1:]
	case scheme != "uvx":
		return "", nil, false
	}
	for len(rest) > 0 && slices.Contains([]string{"-y", "--yes", "-q", "--quiet", "--silent", "--"}, rest[0]) {
		rest = rest[1:]
	}
	if len(rest) == 0 || strings.HasPrefix(rest[0], "-") {
		return "", nil, true
	}
	return scheme + ":" + strings.TrimSuffix(rest[0], "@latest"), rest[1:], true
}

// programName drops a folder and an extension, whichever system wrote them.
func programName(path string) string {
	name := strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:])
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}
