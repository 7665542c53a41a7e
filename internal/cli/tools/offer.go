package tools

import (
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/cli/render"
	"fruxon/internal/tool/market"
	"fruxon/internal/tool/toolbox"
)

// Offer is what a yes would approve for one tool. It holds no variable's value.
type Offer struct {
	Name     string            `json:"name"`
	Source   string            `json:"source,omitempty"` // With its exact version.
	Install  []string          `json:"install"`
	Runs     string            `json:"runs"` // The command, or the address.
	Dir      string            `json:"dir,omitempty"`
	Env      []OfferedVariable `json:"env"`
	Replaces string            `json:"replaces,omitempty"` // What the tool of this name runs now.
	Notes    []string          `json:"notes,omitempty"`
	Listing  *market.Listing   `json:"listing,omitempty"` // Where the definition comes from.
}

// OfferedVariable is a variable that the tool would get, and from where.
type OfferedVariable struct {
	Name   string         `json:"name"`
	Header string         `json:"header,omitempty"`
	Source toolbox.Source `json:"source" jsonschema:"enum=keychain,enum=environment,enum=unset"`
}

func offerOf(plan toolbox.Plan) Offer {
	tool := plan.Definition
	offer := Offer{
		Name: tool.Name, Source: tool.PinnedSource(), Install: append([]string{}, plan.Install...),
		Runs: tool.Runs(), Dir: tool.Stdio.Dir, Env: []OfferedVariable{},
	}
	for _, variable := range tool.Env {
		offer.Env = append(offer.Env, OfferedVariable{Name: variable.Name, Header: variable.Header, Source: variable.Source()})
	}
	return offer
}

func (o Offer) String() string {
	lines := []string{o.Name}
	add := func(label, text string) {
		if text != "" {
			// A line break in an argument must not pass for a line of ours.
			lines = append(lines, "  "+label+": "+strings.ReplaceAll(text, "\n", `\u000a`))
		}
	}
	if o.Listing != nil {
		add("listed by", o.Listing.Author+", with "+render.Count(o.Listing.Installs, "install"))
		add("its author says", o.Listing.Description)
	}
	add("source", o.Source)
	for _, step := range o.Install {
		add("installs with", step)
	}
	if o.Dir == "" {
		add("connects to", o.Runs)
	} else {
		add("runs", o.Runs)
		add("in", shellescape.Quote(o.Dir))
	}
	for _, variable := range o.Env {
		add("gets", variable.String())
	}
	if len(o.Env) == 0 {
		add("gets", "no variables beyond the basic ones")
	}
	add("replaces", o.Replaces)
	for _, note := range o.Notes {
		add("note", note)
	}
	return strings.Join(lines, "\n")
}

func (v OfferedVariable) String() string {
	text := v.Name
	if v.Header != "" {
		text += " as the header " + v.Header
	}
	switch v.Source {
	case toolbox.FromEnvironment:
		return text + ", TAKEN FROM THIS ENVIRONMENT"
	case toolbox.FromKeychain:
		return text + ", from the keychain"
	default:
		return text + ", which has no value yet"
	}
}
