package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type findInput struct {
	Name    string        `arg:"name" help:"The tool's name, or other words to search for."`
	Timeout time.Duration `flag:"timeout" default:"30s" help:"How long npm may take."`
}

// Candidate is a package that might be the tool. Its publisher wrote all of it but Publisher.
type Candidate struct {
	Package     string `json:"package"`
	Version     string `json:"version"`
	Publisher   string `json:"publisher"` // Empty if the registry names none.
	Date        string `json:"date,omitempty"`
	Description string `json:"description,omitempty"`
	Repository  string `json:"repository,omitempty"`
	Source      string `json:"source"` // What --from takes.
}

func findCommand() command.Command {
	return command.Spec[findInput, []Candidate]{
		Path: "tools find", Summary: "List npm packages that might be a tool.", Effect: command.Read,
		Help: "It runs npm search, with your own registry settings, and picks nothing. Anyone can copy a name or a description, " +
			"so judge by the publisher. Then: fruxon tools install NAME --from SOURCE --agent AGENT.",
		Examples: []command.Example{{Command: "fruxon tools find web-search", Description: "See who publishes a package of that kind"}},
		Run:      find, Text: printCandidates,
		IDs: command.Each(func(candidate Candidate) string { return candidate.Source }),
	}
}

// searchHit is an item of npm search --json.
type searchHit struct {
	Name, Version, Description, Date string
	Publisher                        struct{ Username, Name string }
	Links                            struct{ Repository string }
}

func find(c *command.Call, in findInput) ([]Candidate, error) {
	if strings.TrimSpace(in.Name) == "" || strings.HasPrefix(in.Name, "-") || strings.ContainsAny(in.Name, "\"%^&|<>!\r\n") {
		// On Windows npm is a batch file, and a shell reads its arguments.
		return nil, exitcode.New(exitcode.Validation, "invalid_search", "%q cannot be searched for.", in.Name).WithHint("Give plain words, with no dash first.")
	}
	output, err := searchNPM(c.Ctx, in)
	if err != nil {
		return nil, err
	}
	var hits []searchHit
	if err := json.Unmarshal(output, &hits); err != nil {
		return nil, exitcode.New(exitcode.Server, "search_failed", "npm search did not print a list of packages.").
			WithHint("See what it prints: npm search --json -- %s", shellescape.Quote(in.Name))
	}
	candidates := []Candidate{}
	for _, hit := range hits {
		candidates = append(candidates, Candidate{
			Package: hit.Name, Version: hit.Version, Publisher: cmp.Or(hit.Publisher.Username, hit.Publisher.Name), Date: hit.Date,
			Description: hit.Description, Repository: hit.Links.Repository, Source: "npm:" + hit.Name,
		})
	}
	return candidates, nil
}

func searchNPM(parent context.Context, in findInput) ([]byte, error) {
	ctx, cancel := context.WithTimeout(parent, in.Timeout)
	defer cancel()
	npm := exec.CommandContext(ctx, "npm", "search", "--json", "--searchlimit=15", "--no-update-notifier", "--", in.Name, "mcp")
	var stdout, stderr bytes.Buffer
	npm.Stdout, npm.Stderr, npm.WaitDelay = &stdout, &stderr, time.Second
	switch err := npm.Run(); {
	case err == nil:
		return stdout.Bytes(), nil
	case parent.Err() != nil:
		return nil, parent.Err()
	case ctx.Err() != nil:
		return nil, exitcode.New(exitcode.Network, "search_timeout", "npm search did not finish within %s.", in.Timeout).
			WithHint("Check the registry with npm ping, or raise --timeout.").AsRetryable()
	case errors.Is(err, exec.ErrNotFound):
		return nil, exitcode.New(exitcode.NotFound, "no_executable", "npm is not on PATH.").WithHint("Install Node.js, which includes it.")
	default:
		var report struct{ Error struct{ Summary string } }
		_ = json.Unmarshal(stdout.Bytes(), &report) // Without a report, its stderr says why.
		return nil, exitcode.New(exitcode.Network, "search_failed", "npm search failed: %s", render.Excerpt(cmp.Or(report.Error.Summary, stderr.String(), err.Error()), 400)).
			WithHint("Check the registry with npm ping. Some registries have no search.")
	}
}

func printCandidates(p *render.Printer, candidates []Candidate) {
	if len(candidates) == 0 {
		p.Line("npm lists no such package. Try other words.")
		return
	}
	p.Table([]string{"Source", "Version", "Publisher", "Date", "Description"}, command.Each(func(candidate Candidate) render.Row {
		day, _, _ := strings.Cut(candidate.Date, "T")
		return render.Row{candidate.Source, candidate.Version, cmp.Or(candidate.Publisher, "(unknown)"), day, render.Excerpt(candidate.Description, 70)}
	})(candidates))
	p.Line("Judge by the publisher, then: fruxon tools install NAME --from SOURCE --agent AGENT")
}
