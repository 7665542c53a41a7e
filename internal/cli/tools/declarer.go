package tools

import (
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/source"
)

const reasonNoSource = "no_source"

// declarer is an agent, or a file, that lists tools.
type declarer struct {
	tools       api.ToolQuery
	agent, file string
	definition  api.Definition
}

func declarerInFile(c *command.Call, agent, path string) (declarer, error) {
	file, err := working.ReadFile(c, agent, path)
	if err != nil {
		return declarer{}, err
	}
	if agent == "" {
		agent = file.ID
	}
	body, err := api.ParseBody(file.Body)
	return declarer{agent: agent, file: path, definition: body.Definition, tools: api.ToolQueryFor(body)}, err
}

func (d declarer) entryOf(name string) (entry string, found bool) {
	for _, entry := range d.definition.MCPServers {
		if api.ServerName(entry) == name {
			return entry, true
		}
	}
	return "", false
}

func (d declarer) listsServer(name string) bool {
	_, found := d.entryOf(name)
	return found
}

// sourceOf never guesses: a bare name says nothing of what to install.
func (d declarer) sourceOf(name string) (source.Spec, error) {
	entry, _ := d.entryOf(name)
	if _, spec, stated := strings.Cut(entry, "="); stated {
		return source.Parse(spec)
	}
	if implied := source.Implied(name); implied != "" {
		return source.Parse(implied)
	}
	return source.Spec{}, exitcode.New(exitcode.Validation, reasonNoSource, "%s is only a name, which says nothing of what to install.", name).
		WithHint("For a signed listing, choose an author from fruxon tools market, and add --author KEY. Otherwise list candidates with %s, then run: %s --from SOURCE", findLine(name), d.installLine(name))
}

func (d declarer) installLine(name string, options ...string) string {
	words := []string{"fruxon", "tools", "install", name}
	if d.file != "" {
		words = append(words, option("file", d.file)...)
	} else {
		words = append(words, option("agent", d.agent)...)
	}
	return shellescape.QuoteCommand(append(words, options...))
}

func findLine(name string) string { return "fruxon tools find " + shellescape.Quote(name) }

// option spells each value so that it cannot be read as another option.
func option(name string, values ...string) []string {
	var words []string
	for _, value := range values {
		if strings.HasPrefix(value, "-") {
			words = append(words, "--"+name+"="+value)
		} else {
			words = append(words, "--"+name, value)
		}
	}
	return words
}

func checkInstallableName(name string) error {
	_, err := catalog.Define(catalog.Proposal{Name: name, Program: "any"})
	return err
}

// declaringFile is the file that this folder tracks for the agent, else its one file under the folder.
func declaringFile(c *command.Call, agent string) (string, error) {
	tracking, err := working.Tracked(c, agent)
	if err != nil {
		return "", err
	}
	if tracking != nil && tracking.File != "" {
		if _, err := os.Stat(tracking.File); err == nil {
			return tracking.File, nil
		}
	}
	switch paths := filesOfAgent(agent); len(paths) {
	case 1:
		return paths[0], nil
	case 0:
		return "", exitcode.New(exitcode.NotFound, "no_agent_file", "No file under this folder is the agent %q, so there is nowhere to write the source.", agent).
			WithHint("Name its file with --file, or get one with: fruxon agents draft pull %s", shellescape.Quote(agent))
	default:
		return "", exitcode.New(exitcode.Validation, "ambiguous_agent_file", "Several files are the agent %q: %s.", agent, strings.Join(paths, ", ")).
			WithHint("Name one with --file.").WithDetails(paths)
	}
}

func filesOfAgent(agent string) []string {
	var paths []string
	// What cannot be read is passed over, as it may have nothing to do with this agent.
	found, _ := agentfile.Find(".", agentfile.IsAgentFile) // What can be read is enough.
	for _, path := range found {
		if file, err := agentfile.Load(path, ""); err == nil && file.ID == agent {
			paths = append(paths, path)
		}
	}
	return paths
}
