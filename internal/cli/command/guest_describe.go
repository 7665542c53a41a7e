package command

import (
	"io/fs"
	"slices"
	"strings"
)

// GuestBrief is a line for each offered command, by the tool that runs it.
type GuestBrief struct {
	Read []string `json:"read"`
	Run  []string `json:"run"`
}

// GuestDetail is one command, as far as it is offered.
type GuestDetail struct {
	Detail
	TakesBody bool `json:"takes_body,omitempty"`
}

// Describe gives a GuestDetail for a command, and a GuestBrief for a group or for no path.
func (g *Guest) Describe(path string) (any, error) {
	commands := g.app.tree()
	d, err := commands.find(commandWords(path))
	if err != nil {
		return nil, err
	}
	if offer, offered := g.offers[d.path]; offered {
		detail := GuestDetail{Detail: Detail{SchemaVersion: describeSchemaVersion, Node: offer.narrow(commands.node(d))}, TakesBody: offer.Body}
		detail.OutputSchema, err = fs.ReadFile(g.app.Schemas, d.schemaFile("output"))
		return detail, err
	}
	brief := GuestBrief{Read: []string{}, Run: []string{}}
	for _, leaf := range commands.leaves(d) {
		line := leaf.synopsis() + ": " + strings.TrimSuffix(leaf.summary, ".")
		if _, offered := g.offers[leaf.path]; offered && leaf.effect == Read {
			brief.Read = append(brief.Read, line)
		} else if offered {
			brief.Run = append(brief.Run, line)
		}
	}
	if len(brief.Read)+len(brief.Run) == 0 {
		return nil, notOffered(d.invocation())
	}
	return brief, nil
}

var withoutStandardInput = strings.NewReplacer(", or - for standard input", "", "; - for standard input", "", "@- is standard input, ", "")

// narrow drops the options that are not offered, and the examples that use them.
func (o Offer) narrow(node Node) Node {
	node.Options = slices.DeleteFunc(node.Options, func(option Parameter) bool {
		if o.allows(strings.TrimPrefix(option.Names[0], "--")) {
			return false
		}
		for i, example := range node.Examples {
			if option.Name == "yes" {
				node.Examples[i] = strings.Replace(example, " --yes", "", 1)
			} else if slices.ContainsFunc(strings.Fields(example), func(word string) bool { return slices.Contains(option.Names, word) }) {
				node.Examples[i] = ""
			}
		}
		return true
	})
	for i, option := range node.Options {
		node.Options[i].Help = withoutStandardInput.Replace(option.Help)
	}
	// What pipes or redirects needs a shell.
	node.Examples = slices.DeleteFunc(node.Examples, func(example string) bool {
		return !strings.HasPrefix(example, "fruxon ") || strings.ContainsAny(example, "|<>") || strings.Contains(example, " --jq ") || strings.Contains(example, " -o ")
	})
	if node.Guard != nil && strings.Contains(node.Guard.Bypass, "--yes") {
		node.Guard = &Guard{When: node.Guard.When, Bypass: "None: the person is asked."}
	} else {
		node.Guard = nil
	}
	return node
}
