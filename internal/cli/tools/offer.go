package tools

import (
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/cli/render"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/install"
	"fruxon/internal/tool/market"
)

// Offer is what a yes would approve for one tool. It holds no variable's value.
type Offer struct {
	Name        string            `json:"name"`
	Source      string            `json:"source,omitempty"` // With its exact version.
	Install     []string          `json:"install"`
	Runs        string            `json:"runs"` // The command, or the address.
	Dir         string            `json:"dir,omitempty"`
	Confinement *Confinement      `json:"confinement,omitempty"`
	Reuse       bool              `json:"reuse,omitempty"` // Runs would share one started server.
	Env         []OfferedVariable `json:"env"`
	Replaces    string            `json:"replaces,omitempty"` // What the tool of this name runs now.
	Changes     []string          `json:"changes,omitempty"`  // How a tool file differs from what was approved.
	Notes       []string          `json:"notes,omitempty"`
	Listing     *market.Listing   `json:"listing,omitempty"` // Where the definition comes from.
	File        *ToolFile         `json:"file,omitempty"`
}

// OfferedVariable is a variable that the tool would get, and from where.
type OfferedVariable struct {
	Name   string         `json:"name"`
	Header string         `json:"header,omitempty"`
	Source catalog.Source `json:"source" jsonschema:"enum=keychain,enum=environment,enum=unset"`
}

func offerOf(plan install.Plan) Offer {
	tool := plan.Definition
	offer := Offer{
		Name: tool.Name, Source: tool.PinnedSource(), Install: append([]string{}, plan.Install...),
		Runs: tool.Runs(), Dir: tool.Stdio.Dir, Env: []OfferedVariable{}, Confinement: confinementOf(tool), File: fileOf(tool),
		Reuse: tool.Reuse,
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
		if o.File == nil || o.File.Functions == nil {
			add("runs", o.Runs)
		}
		add("in", shellescape.Quote(o.Dir))
	}
	if o.File != nil {
		o.File.describe(add)
	} else {
		add("confined", o.Confinement.String())
	}
	add("reused", reuseNote(o.Reuse))
	for _, variable := range o.Env {
		add("gets", variable.String())
	}
	if len(o.Env) == 0 {
		add("gets", "no variables beyond the basic ones")
	}
	if o.Changes == nil || o.Replaces != o.Runs {
		add("replaces", o.Replaces)
	}
	for _, change := range o.Changes {
		add("changed", change)
	}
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
	case catalog.FromEnvironment:
		return text + ", TAKEN FROM THIS ENVIRONMENT"
	case catalog.FromKeychain:
		return text + ", from the keychain"
	default:
		return text + ", which has no value yet"
	}
}
