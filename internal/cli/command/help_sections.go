package command

import "slices"

type helpSection struct {
	title string
	rows  []string
}

// commandSections lists a group's commands. The root's are arranged by job, the common ones first.
func (t tree) commandSections(group *declaration) []helpSection {
	var sections []helpSection
	var placed []string
	rest := helpSection{title: "Commands"}
	if group.path == "" {
		for _, job := range []struct {
			title string
			paths []string
		}{
			{"Start", []string{"init", "guides", "doctor", "describe", "examples"}},
			{"Build and run", []string{"apply", "agents", "agents draft run", "chat", "llm-providers"}},
			{"Test and debug", []string{"agents sandbox test", "agents executions", "eval", "datasets", "metrics"}},
			{"Give agents tools and documents", []string{"tools", "integrations", "skills", "assets"}},
			{"Involve people and events", []string{"agents approvals", "participants", "capabilities", "consult-pins", "triggers"}},
			{"Work as a team", []string{"serve", "keys", "grants", "login", "logout", "whoami", "workspaces"}},
		} {
			sections = append(sections, helpSection{job.title, t.rowsOf(job.paths)})
			placed = append(placed, job.paths...)
		}
		rest.title = "Other commands"
	}
	for _, child := range t.children(group) {
		if !child.hidden && !slices.Contains(placed, child.path) {
			rest.rows = append(rest.rows, child.name()+"\t"+child.summary)
		}
	}
	return append(sections, rest)
}

func (t tree) rowsOf(paths []string) []string {
	var rows []string
	for _, path := range paths {
		if at := slices.IndexFunc(t, func(command Command) bool { return command.path() == path }); at >= 0 {
			rows = append(rows, path+"\t"+t[at].declare().summary)
		}
	}
	return rows
}
