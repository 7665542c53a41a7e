package tools

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/base/suggest"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/tool/mcpconfig"
)

func importConfig(c *command.Call, in importInput) (Imported, error) {
	servers, pins, err := readServers(c, in)
	if err != nil {
		return Imported{}, err
	}
	catalog, err := openCatalog(c)
	if err != nil {
		return Imported{}, err
	}
	if _, err := catalog.List(); err != nil {
		return Imported{}, err
	}
	result := Imported{Tools: []ImportedTool{}, Refused: []Refusal{}}
	var arrivals []arrival
	for _, server := range servers {
		if planned, err := planArrival(c.Ctx, catalog, server, pins[server.Name], in.Replace); c.Ctx.Err() != nil {
			return Imported{}, c.Ctx.Err()
		} else if err != nil {
			result.Refused = append(result.Refused, refusalOf(server.Name, server.Line, err))
		} else {
			arrivals = append(arrivals, planned)
		}
	}
	if err := approveArrivals(c, in, arrivals, result.Refused); err != nil {
		return Imported{}, err
	}
	if slices.ContainsFunc(arrivals, func(a arrival) bool { return len(a.secrets) > 0 }) {
		if err := tryKeychain(c); err != nil {
			return Imported{}, err
		}
	}
	for _, a := range arrivals {
		if tool, err := a.carryOut(c.Ctx, catalog, in.Replace); err != nil {
			result.Refused = append(result.Refused, refusalOf(a.offer.Name, a.line, err))
		} else {
			result.Tools = append(result.Tools, tool)
		}
	}
	if in.File != "-" && slices.ContainsFunc(arrivals, func(a arrival) bool { return a.hadInline }) {
		c.Notice(command.Notice{
			Reason: "secrets_still_in_file", Message: in.File + " was not changed, so its secrets are still in it.",
			Hint: "Remove them once no other program needs them. If the file was ever shared or committed, replace them.",
		})
	}
	return result, result.verdict()
}

// readServers returns the servers to import, and the versions that --pin gives them.
func readServers(c *command.Call, in importInput) ([]mcpconfig.Server, map[string]string, error) {
	name, data, err := c.ReadFile(in.File)
	if err != nil {
		return nil, nil, err
	}
	folder, err := mcpconfig.FolderOf(in.File)
	if err != nil {
		return nil, nil, err
	}
	servers, err := mcpconfig.Parse(name, data, folder)
	if err != nil {
		return nil, nil, err
	}
	pins := map[string]string{}
	for _, pin := range in.Pins {
		server, version, _ := strings.Cut(pin, "=")
		if pins[server] = version; version == "" {
			return nil, nil, exitcode.New(exitcode.Validation, "invalid_flag_value", "--pin %q gives no version.", pin).WithHint("Write --pin NAME=VERSION.")
		}
	}
	names := command.Each(func(server mcpconfig.Server) string { return server.Name })(servers)
	for _, wanted := range append(slices.Sorted(maps.Keys(pins)), in.Only...) {
		if !slices.Contains(names, wanted) {
			return nil, nil, exitcode.New(exitcode.NotFound, "no_such_server", "%s has no server named %q.", name, wanted).
				WithHint("%sIt has: %s.", suggest.Sentence(wanted, names), shellescape.QuoteCommand(names)).WithDetails(names)
		}
	}
	return slices.DeleteFunc(servers, func(server mcpconfig.Server) bool {
		if len(in.Only) > 0 {
			return !slices.Contains(in.Only, server.Name)
		}
		if server.Disabled {
			c.Notice(command.Notice{Reason: "server_disabled", Message: fmt.Sprintf("%q is disabled, so it was left out.", server.Name), Hint: "--only imports it all the same."})
		}
		return server.Disabled
	}), pins, nil
}

// approveArrivals asks once for all. Its hint names each server and version, so that a yes covers no other.
func approveArrivals(c *command.Call, in importInput, arrivals []arrival, refused []Refusal) error {
	var offers []Offer
	words := []string{"fruxon", "tools", "import", in.File}
	if strings.HasPrefix(in.File, "-") && in.File != "-" {
		words[3] = "./" + in.File
	}
	for _, a := range arrivals {
		if a.settled {
			continue
		}
		offers, words = append(offers, a.offer), append(words, option("only", a.offer.Name)...)
		if version := a.plan.Definition.Version; version != "" {
			words = append(words, option("pin", a.offer.Name+"="+version)...)
		}
	}
	if offers == nil {
		return nil
	}
	if in.Replace {
		words = append(words, "--replace")
	}
	lines := append([]string{"This defines " + render.Count(len(offers), "tool") + ". Each runs as you, with no sandbox:"}, command.Each(Offer.String)(offers)...)
	for _, refusal := range refused {
		lines = append(lines, fmt.Sprintf("%q cannot be imported. %s %s", refusal.Name, refusal.Message, refusal.Hint))
	}
	return c.ConfirmOr(strings.Join(lines, "\n"), "To approve exactly these, run: "+shellescape.QuoteCommand(append(words, "--yes")), offers)
}

// tryKeychain stores and deletes an item, since only a write shows that a store takes one.
func tryKeychain(c *command.Call) error {
	home, err := c.Home()
	if err != nil {
		return err
	}
	store, account := keychain.Open(home), "probe/"+rand.Text()
	if err := store.Set(c.Ctx, account, "probe"); err != nil {
		fault := exitcode.From(err)
		fault.Message += " Nothing was imported."
		return fault
	}
	return store.Delete(context.WithoutCancel(c.Ctx), account)
}
