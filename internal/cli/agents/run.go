package agents

import (
	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/runinput"
	"fruxon/internal/cli/internal/runview"
)

type runInput struct {
	agentInput
	runinput.Starting
	runview.Launching
}

func runCommand() command.Command {
	return command.Spec[runInput, command.Streamed]{
		Path: "agents run", Summary: "Run the deployed revision, as production.", Effect: command.Spends, Guard: &runinput.EditGuard,
		Help: "It takes the inputs of agents draft run, and emits the same frames. Tools really run. " +
			"The run's origin is PRODUCTION, and a runner key is enough.",
		Examples: []command.Example{
			{Command: `fruxon agents run assistant -p user_query="Hello"`, Description: "Stream a run"},
			{Command: `fruxon agents run assistant -p user_query="Hello" --final --strict`, Description: "Get only the reply, and fail if a tool did"},
		},
		Stream: runview.Stream(),
		Run:    func(c *command.Call, in runInput) (command.Streamed, error) { return command.Streamed{}, run(c, in) },
	}
}

func run(c *command.Call, in runInput) error {
	if err := in.CheckGuard(c); err != nil {
		return err
	}
	release, err := in.Start(c, in.Agent)
	if err != nil {
		return err
	}
	defer release()
	declared, known, err := runinput.Deployed(c, in.Agent)
	if err != nil {
		return err
	}
	request, err := in.Request(c, in.Launch(), declared)
	if err != nil {
		return err
	}
	if known {
		if err := runinput.Check(c, in.Agent, request.Parameters, declared); err != nil {
			return err
		}
	} else if len(in.Pairs) > 0 {
		c.Notice(command.Notice{
			Reason: "parameters_unknown", Message: "This key cannot read the agent's parameters, so each -p key=value is sent as text.",
			Hint: "Write -p key:=JSON for a number, a list or the like.",
		})
	}
	return runview.Relay(c, in.Showing, in.Agent, api.ExecuteStream, api.AgentPayload[api.RunRequest]{Agent: in.Agent, Body: request})
}
