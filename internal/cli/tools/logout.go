package tools

import (
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
)

type logoutInput struct {
	Name string `arg:"name" help:"The tool's name."`
}

// LoggedOut says what became of a login.
type LoggedOut struct {
	Tool    string `json:"tool"`
	Deleted bool   `json:"deleted"` // False if there was none.
	Revoked bool   `json:"revoked"` // The authorization server has withdrawn the token too.
}

func logoutCommand() command.Command {
	return command.Spec[logoutInput, LoggedOut]{
		Path: "tools logout", Summary: "Delete a tool's OAuth login.", Effect: command.Write,
		Help:     "It also asks the authorization server to withdraw the token. With no login, it changes nothing.",
		Examples: []command.Example{{Command: "fruxon tools logout wiki", Description: "Forget the tokens, and keep the tool"}},
		Run:      logOut,
		IDs:      func(done LoggedOut) []string { return []string{done.Tool} },
		Text: func(p *render.Printer, done LoggedOut) {
			p.Fields("Tool", done.Tool, "Login deleted", done.Deleted, "Token withdrawn at the server", done.Revoked)
		},
	}
}

func logOut(c *command.Call, in logoutInput) (LoggedOut, error) {
	login, err := openLogin(c, in.Name)
	if state := login.Tool.Login; err != nil || !state.Stored && state.Machine == nil {
		return LoggedOut{Tool: in.Name}, err
	}
	revoked, err := login.End(c.Ctx)
	return LoggedOut{Tool: in.Name, Deleted: true, Revoked: revoked}, err
}
