package mcpconfig

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
)

// commonForm respells another program's entry in the keys of .mcp.json.
func commonForm(raw json.RawMessage) json.RawMessage {
	keys := map[string]json.RawMessage{}
	take := func(object json.RawMessage) {
		for _, member := range objectOf(object) {
			if string(member.Value) != "null" { // It means as little as a key that is left out.
				keys[member.Key] = member.Value
			}
		}
	}
	take(raw)
	// Zed once kept the program, args and env under command. Others keep them under transport.
	for _, outer := range []string{"command", "transport"} {
		if inner := keys[outer]; objectOf(inner) != nil {
			delete(keys, outer)
			take(inner)
			if path := objectOf(inner).Get("path"); path != nil {
				keys["command"] = path
			}
		}
	}
	for _, alias := range [][2]string{
		{"cmd", "command"}, {"environment", "env"}, {"envs", "env"}, {"http_headers", "headers"},
		{"serverUrl", "url"}, {"uri", "url"}, {"transport", "type"}, {"transportType", "type"}, {"http_headers_helper", "headersHelper"},
	} {
		if value, own := keys[alias[0]], keys[alias[1]]; value != nil && (own == nil || string(own) == `""`) {
			keys[alias[1]] = value
		}
	}
	if address := keys["httpUrl"]; address != nil { // Beside it, Gemini's url is the SSE one.
		keys["url"] = address
	}
	if string(keys["enabled"]) == "false" {
		keys["disabled"] = json.RawMessage("true")
	}
	if words := commandWords(keys["command"], keys["args"]); len(words) > 0 {
		keys["command"], keys["args"] = words[0], jsontext.Of(words[1:])
	}
	addReferences(keys)
	return jsontext.Of(keys)
}

// commandWords splits a command that holds its arguments: opencode's list, or Cursor's one line.
func commandWords(command, args json.RawMessage) (words []json.RawMessage) {
	var more []json.RawMessage
	if args != nil && json.Unmarshal(args, &more) != nil {
		return nil
	}
	var line string
	if json.Unmarshal(command, &line) != nil {
		_ = json.Unmarshal(command, &words) // Any other type is refused later.
		if len(words) == 0 {
			return nil
		}
		return append(words, more...)
	}
	// A path may hold spaces, and only a shell could read quotes.
	fields := strings.Fields(line)
	_, err := os.Stat(line)
	if err == nil || len(fields) < 2 || strings.ContainsAny(fields[0], `/\`) || strings.ContainsAny(line, shellMarks) {
		return nil
	}
	for _, field := range fields {
		words = append(words, jsontext.Of(field))
	}
	return append(words, more...)
}

const shellMarks = "\"'`|&;<>"

// addReferences writes the variables that Codex and Goose pass on by name as ${NAME}.
func addReferences(keys map[string]json.RawMessage) {
	add := func(key, name, value string) {
		object := objectOf(keys[key])
		taken := slices.ContainsFunc(object, func(member jsontext.Member) bool { return member.Key == name })
		if !taken && (keys[key] == nil || keys[key][0] == '{') {
			keys[key] = jsontext.Of(append(object, jsontext.Member{Key: name, Value: jsontext.Of(value)}))
		}
	}
	for _, key := range []string{"env_vars", "env_keys"} {
		var variables []json.RawMessage
		_ = json.Unmarshal(keys[key], &variables) // Most entries have none.
		for _, variable := range variables {
			if inner := objectOf(variable).Get("name"); inner != nil {
				variable = inner
			}
			add("env", jsontext.Text(variable), "${"+jsontext.Text(variable)+"}")
		}
	}
	for _, header := range objectOf(keys["env_http_headers"]) {
		add("headers", header.Key, "${"+jsontext.Text(header.Value)+"}")
	}
	if variable, given := scalar(keys["bearer_token_env_var"]); given {
		add("headers", "Authorization", "Bearer ${"+variable+"}")
	}
	if token, given := scalar(keys["bearer_token"]); given {
		add("headers", "Authorization", "Bearer "+token)
	}
}

// filterOf names the key by which an entry hides some of its server's functions, if it does.
func filterOf(raw json.RawMessage) string {
	filters := []string{"enabled_tools", "disabled_tools", "includeTools", "excludeTools", "disabledTools", "available_tools", "tools"}
	for _, member := range objectOf(raw) {
		var names []string
		if slices.Contains(filters, member.Key) && json.Unmarshal(member.Value, &names) == nil && len(names) > 0 && names[0] != "*" {
			return member.Key
		}
	}
	return ""
}
