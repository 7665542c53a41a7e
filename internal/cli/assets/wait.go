package assets

import (
	"time"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
)

type waitInput struct {
	assetInput
	Timeout      time.Duration `flag:"timeout" value:"TIME" help:"Taken for the official client's sake."`
	PollInterval time.Duration `flag:"poll-interval" value:"TIME" help:"Taken for the official client's sake."`
}

// Ready is an asset that can be searched.
type Ready struct {
	Asset  api.AssetInfo `json:"asset"`
	Status string        `json:"status"`
}

// waitCommand is hidden, as only scripts for the official client need it.
func waitCommand() command.Command {
	return command.Spec[waitInput, Ready]{
		Path: "assets wait", Summary: "Confirm that it is indexed.", Effect: command.Read, Hidden: true,
		Help:     "Our engine indexes a file before assets create returns, so this never has to wait. It is refused on a hosted workspace.",
		Examples: []command.Example{{Command: `fruxon assets wait "$ASSET"`, Description: "Follow assets create, as the official client's scripts do"}},
		Run:      wait,
		Text:     func(p *render.Printer, ready Ready) { p.Fields("Id", ready.Asset.ID, "Status", ready.Status) },
	}
}

func wait(c *command.Call, in waitInput) (Ready, error) {
	workspace, err := c.Client()
	if err != nil {
		return Ready{}, err
	}
	if err := workspace.RequireEngine(c.Ctx, "assets that are indexed at once, which assets wait relies on"); err != nil {
		return Ready{}, err
	}
	asset, err := command.Do(c, api.GetAsset, in.ref())
	return Ready{Asset: asset, Status: asset.EmbeddingStatus}, err
}
