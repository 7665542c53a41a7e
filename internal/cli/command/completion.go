package command

import (
	"slices"
	"strings"

	"fruxon/internal/cli/render"
)

// The scripts pass the typed words on as arguments and never evaluate them, so
// a typed $(...) does not run on TAB.
const (
	bashCompletion = `_fruxon() {
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("$candidate")
  done < <(fruxon __complete -o id -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _fruxon fruxon
`
	zshCompletion = `#compdef fruxon
_fruxon() {
  local -a candidates
  candidates=(${(f)"$(fruxon __complete -o id -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( ${#candidates} )); then compadd -a candidates; else _files; fi
}
if [[ $funcstack[1] == _fruxon ]]; then _fruxon "$@"; else compdef _fruxon fruxon; fi
`
	fishCompletion = `function __fruxon_candidates
    set -l typed (commandline -opc)
    set -l current (commandline -ct)
    set -l candidates (fruxon __complete -o id -- $typed[2..-1] "$current" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\n' $candidates
    else
        __fish_complete_path "$current"
    end
end
complete -c fruxon -f -a '(__fruxon_candidates)'
`
)

// CompletionScript returns the script for bash, zsh or fish.
func CompletionScript(shell string) string {
	return map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}[shell]
}

type completionInput struct {
	Shell string `arg:"shell" choices:"bash,zsh,fish" help:"The shell to complete in."`
}

// Completion is a script for a shell to load.
type Completion struct {
	Shell  string `json:"shell"`
	Script string `json:"script"`
}

func completionCommand() Command {
	return Spec[completionInput, Completion]{
		Path: "completion", Summary: "Print a shell completion script.", Effect: Read,
		Examples: []Example{{"fruxon completion zsh -o text", "Print the script, to source from ~/.zshrc"}},
		Run: func(_ *Call, in completionInput) (Completion, error) {
			return Completion{Shell: in.Shell, Script: CompletionScript(in.Shell)}, nil
		},
		Text: func(p *render.Printer, completion Completion) { p.Print("%s", completion.Script) },
	}
}

type completeInput struct {
	Words []string `arg:"words" help:"The words typed so far. The last is the one to complete."`
}

func (a *App) completeCommand() Command {
	return Spec[completeInput, []string]{
		Path: "__complete", Summary: "Complete a word, for the completion scripts.", Effect: Read, Hidden: true,
		Run: func(_ *Call, in completeInput) ([]string, error) {
			typed, partial := in.Words[:len(in.Words)-1], in.Words[len(in.Words)-1]
			return slices.DeleteFunc(a.tree().candidates(typed, partial), func(candidate string) bool {
				return !strings.HasPrefix(candidate, partial)
			}), nil
		},
		IDs: func(candidates []string) []string { return candidates },
	}
}

func (t tree) candidates(typed []string, partial string) []string {
	l, _ := t.parse(typed) // An unfinished line is expected.
	arguments, options := l.command.params()
	options = append(options, globalOptions()...)
	if len(typed) > 0 {
		if option, found := findOption(options, typed[len(typed)-1]); found && !option.isSwitch() {
			return option.choices
		}
	}
	switch {
	case strings.HasPrefix(partial, "-"):
		var names []string
		for _, option := range options {
			names = append(names, "--"+option.name)
		}
		return names
	case t.branches(l.command):
		return t.childNames(l.command)
	case len(l.positionals) < len(arguments):
		return arguments[len(l.positionals)].choices
	}
	return nil
}
