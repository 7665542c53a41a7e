// Package assets holds the commands on searchable documents.
package assets

import (
	"cmp"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
)

// Commands returns the assets group.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "assets", Summary: "Store documents for agents to search."},
		listCommand(), getCommand(), createCommand(), waitCommand(), searchCommand(), documentsCommand(), deleteCommand(),
	}
}

type assetInput struct {
	Asset string `arg:"asset" help:"The asset's id. An agent's definition.knowledge is AGENT-knowledge."`
}

func (in assetInput) ref() api.AssetRef { return api.AssetRef{Asset: in.Asset} }

func listCommand() command.Command {
	return command.Spec[paging.Options, []api.AssetInfo]{
		Path: "assets list", Summary: "List assets.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon assets list", Description: "Find an id for assetConfig"}},
		Run: func(c *command.Call, in paging.Options) ([]api.AssetInfo, error) {
			return paging.List(c, in, api.ListAssets, func(page api.Paging) api.Paging { return page })
		},
		IDs: command.Each(func(asset api.AssetInfo) string { return asset.ID }),
		Text: func(p *render.Printer, assets []api.AssetInfo) {
			p.Table([]string{"id", "name", "type", "status"}, command.Each(func(a api.AssetInfo) render.Row {
				return render.Row{a.ID, a.DisplayName, a.Type, a.EmbeddingStatus}
			})(assets))
		},
	}
}

func getCommand() command.Command {
	return command.Spec[assetInput, api.AssetInfo]{
		Path: "assets get", Summary: "Show one asset.", Effect: command.Read,
		Examples: []command.Example{{Command: `fruxon assets get "$ASSET"`, Description: "See its version"}},
		Run: func(c *command.Call, in assetInput) (api.AssetInfo, error) {
			return command.Do(c, api.GetAsset, in.ref())
		},
		Text: func(p *render.Printer, a api.AssetInfo) {
			p.Fields("Id", a.ID, "Name", a.DisplayName, "Type", a.Type, "Status", a.EmbeddingStatus, "Version", a.Version)
		},
	}
}

type searchInput struct {
	assetInput
	Query     string  `flag:"query,q" required:"true" value:"TEXT" help:"A question or some words. Punctuation has no special meaning."`
	TopK      int     `flag:"top-k,n" min:"1" help:"The most hits to give. 5 on our engine if left out."`
	Mode      string  `flag:"mode,m" choices:"HYBRID,VECTOR,FULL_TEXT" help:"How a hosted workspace searches. Ours goes by words, and refuses VECTOR."`
	Threshold float64 `flag:"score-threshold" help:"Leave out hits that score below this, from 0 to 1. The best hit scores 1."`
	Full      bool    `flag:"full" help:"Taken for the official client's sake. Each passage is always printed whole."`
}

func searchCommand() command.Command {
	return command.Spec[searchInput, []api.Hit]{
		Path: "assets search", Summary: "Search an asset as an agent does.", Effect: command.Read,
		Examples: []command.Example{{Command: `fruxon assets search "$ASSET" --query "How long do refunds take?"`, Description: "See what a question finds"}},
		Run: func(c *command.Call, in searchInput) ([]api.Hit, error) {
			search := api.Search{Query: in.Query, TopK: in.TopK, SearchMode: in.Mode, ScoreThreshold: in.Threshold}
			hits, err := command.Do(c, api.SearchAsset, api.AssetPayload[api.Search]{AssetRef: in.ref(), Body: search})
			return hits.Results, err
		},
		Text: func(p *render.Printer, hits []api.Hit) {
			if len(hits) == 0 {
				p.Line("No passage matches.")
			}
			for _, hit := range hits {
				p.Line("%s %s\n%s\n", cmp.Or(hit.SourceLabel, hit.Source), p.Dim(fmt.Sprintf("(%.2f)", hit.Score)), hit.Content)
			}
		},
	}
}

type documentsInput struct {
	assetInput
	Query string `flag:"query,q" value:"TEXT" help:"Only files with this in their name."`
	paging.Options
}

func documentsCommand() command.Command {
	return command.Spec[documentsInput, []api.AssetDocument]{
		Path: "assets documents", Summary: "List an asset's files.", Effect: command.Read,
		Examples: []command.Example{{Command: `fruxon assets documents "$ASSET"`, Description: "See what was indexed"}},
		Run: func(c *command.Call, in documentsInput) ([]api.AssetDocument, error) {
			return paging.List(c, in.Options, api.ListDocuments, func(page api.Paging) api.DocumentQuery {
				return api.DocumentQuery{AssetRef: in.ref(), Name: in.Query, Paging: page}
			})
		},
		IDs: command.Each(func(document api.AssetDocument) string { return document.ID }),
		Text: func(p *render.Printer, documents []api.AssetDocument) {
			p.Table([]string{"id", "file", "chunks", "status"}, command.Each(func(d api.AssetDocument) render.Row {
				return render.Row{d.ID, d.FileName, d.ChunkCount, cmp.Or(d.ErrorMessage, d.Status)}
			})(documents))
		},
	}
}

// Deleted also has the official client's name for the id.
type Deleted struct {
	command.Deleted
	Asset string `json:"asset"`
}

func deleteCommand() command.Command {
	return command.Spec[assetInput, Deleted]{
		Path: "assets delete", Summary: "Delete an asset and its documents.", Effect: command.Destructive,
		Help:     "An agent that has it attached goes without it, and its runs say so. fruxon apply stores an agent's own documents again.",
		Examples: []command.Example{{Command: `fruxon assets delete "$ASSET" --yes`, Description: "Remove every version of it"}},
		Confirm: func(in assetInput) string {
			return fmt.Sprintf("This deletes the asset %s, with the documents of all its versions.", in.Asset)
		},
		Run: func(c *command.Call, in assetInput) (Deleted, error) {
			_, err := command.Do(c, api.DeleteAsset, in.ref())
			return Deleted{command.Deleted{ID: in.Asset, Deleted: true}, in.Asset}, err
		},
		IDs:  Deleted.IDs,
		Text: func(p *render.Printer, d Deleted) { command.PrintDeleted(p, d.Deleted) },
	}
}
