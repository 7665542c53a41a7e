// Package knowledge keeps an agent's asset in step with the files that its definition names.
package knowledge

import (
	"context"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
)

const (
	// batchBytes is about how much text one request has. It keeps a server's write short.
	batchBytes = 1 << 20
	// keptBytes is how much text a plan holds on to. The rest is cut again when it is sent.
	keptBytes = 32 << 20
)

// Changes counts how the files that can be searched differ from those of the asset's current version.
type Changes struct {
	Asset   string   `json:"asset"`
	Added   int      `json:"added"`
	Changed int      `json:"changed"`
	Removed int      `json:"removed"`
	Skipped []string `json:"skipped,omitempty"` // The files that no search will find.
}

// Plan is what a workspace lacks of an agent file's documents.
type Plan struct {
	Changes
	Problems []string // A sentence for each file that is skipped.

	agent      string
	files      *agentfile.Knowledge
	hasVersion bool
	searchable map[string]string
	lost       []api.NewDocument // Searchable now, and unreadable in their new state.
	unsent     []api.KnowledgeFile
	cut        map[string]api.NewDocument
}

// Compare changes nothing. It cuts each new file, so that one which cannot be read is known first. The agent need not exist.
func Compare(ctx context.Context, workspace *client.Client, agent string, files *agentfile.Knowledge) (*Plan, error) {
	stored, err := client.Do(ctx, workspace, api.GetKnowledge, api.KnowledgeQuery{Agent: agent, Version: files.Version})
	if err != nil && !exitcode.Is(err, exitcode.NotFound) {
		return nil, err
	}
	p := &Plan{agent: agent, files: files, hasVersion: stored.HasVersion, cut: map[string]api.NewDocument{}}
	p.Asset = api.KnowledgeAsset(agent)
	if files.Elsewhere && !stored.HasVersion {
		return nil, api.KnowledgeMissing()
	}
	if files.Elsewhere {
		return p, nil
	}
	p.searchable = searchable(stored.Files)
	for _, skipped := range files.Skipped {
		p.skip(skipped)
	}
	if err := p.cutNew(ctx, stored.Files); err != nil {
		return nil, err
	}
	if len(p.lost) > 0 {
		return nil, p.lossError()
	}
	p.count()
	return p, nil
}

// searchable gives the digest of each file that a search of the current version finds.
func searchable(stored []api.StoredFile) map[string]string {
	digests := make(map[string]string, len(stored))
	for _, file := range stored {
		if !file.Past && !file.Failed {
			digests[file.Name] = file.Digest
		}
	}
	return digests
}

func (p *Plan) count() {
	skipped := make(map[string]bool, len(p.Skipped))
	for _, name := range p.Skipped {
		skipped[name] = true
	}
	p.Removed = len(p.searchable)
	for _, file := range p.files.Files {
		digest, had := p.searchable[file.Name]
		switch {
		case skipped[file.Name]:
		case !had:
			p.Added++
		case digest != file.Digest:
			p.Changed++
			p.Removed--
		default:
			p.Removed--
		}
	}
}

func (p *Plan) skip(document api.NewDocument) {
	p.Skipped, p.Problems = append(p.Skipped, document.Name), append(p.Problems, document.Skipped())
	emptied := document.Digest == api.Digest(nil)
	if _, had := p.searchable[document.Name]; had && !emptied {
		p.lost = append(p.lost, document)
	}
}

func (p *Plan) lossError() error {
	var names []string
	for _, document := range p.lost {
		names = append(names, document.Name)
	}
	return exitcode.New(exitcode.Validation, "document_lost", "The agent %s can search %s now, and would lose it: %s.",
		p.agent, names[0], strings.TrimSuffix(p.lost[0].Problem, ".")).
		WithHint("Mend that, and run the command again. To go on without the file, move it out of definition.knowledge.").WithDetails(names)
}

// cutNew also tries again what failed before, as pdftotext may have been installed since.
func (p *Plan) cutNew(ctx context.Context, stored []api.StoredFile) error {
	failed := make(map[api.KnowledgeFile]bool, len(stored))
	for _, file := range stored {
		failed[file.KnowledgeFile] = file.Failed
	}
	kept := 0
	for _, file := range p.files.Files {
		failedBefore, known := failed[file]
		if known && !failedBefore {
			continue
		}
		document, err := p.read(ctx, file)
		if err != nil {
			return err
		}
		if document.Problem != "" {
			p.skip(document)
		}
		if known && document.Problem != "" {
			continue
		}
		p.unsent = append(p.unsent, file)
		if kept += textBytes(document); kept <= keptBytes {
			p.cut[file.Name] = document
		}
	}
	return nil
}

func (p *Plan) read(ctx context.Context, file api.KnowledgeFile) (api.NewDocument, error) {
	data, err := p.files.Read(file.Name)
	if err != nil || api.Digest(data) != file.Digest {
		return api.NewDocument{}, exitcode.New(exitcode.Conflict, "document_changed", "%s changed while it was being read.", file.Name).
			WithHint("Run the command again.").AsRetryable()
	}
	document := api.CutDocument(ctx, file.Name, data)
	return document, context.Cause(ctx) // A cancelled cut is no fault of the file.
}

func textBytes(document api.NewDocument) int {
	const framing = 64
	size := framing + len(document.Name)
	for _, chunk := range document.Chunks {
		size += framing + len(chunk.HeadingPath) + len(chunk.Content)
	}
	return size
}

// Pending reports whether the workspace lacks anything.
func (p *Plan) Pending() bool { return !p.hasVersion || len(p.unsent) > 0 }

// Send stores the documents and their version. A run sees them only once its body names that version.
func (p *Plan) Send(ctx context.Context, workspace *client.Client) (err error) {
	var batch []api.NewDocument
	size := 0
	for i, file := range p.unsent {
		document, kept := p.cut[file.Name]
		if !kept {
			if document, err = p.read(ctx, file); err != nil {
				return err
			}
		}
		delete(p.cut, file.Name)
		batch, size = append(batch, document), size+textBytes(document)
		if size < batchBytes && i < len(p.unsent)-1 {
			continue
		}
		if _, err := client.Do(ctx, workspace, api.AddKnowledge, api.AgentPayload[[]api.NewDocument]{Agent: p.agent, Body: batch}); err != nil {
			return err
		}
		batch, size = nil, 0
	}
	if !p.hasVersion {
		_, err = client.Do(ctx, workspace, api.AddKnowledgeVersion, api.AgentPayload[[]api.KnowledgeFile]{Agent: p.agent, Body: p.files.Files})
	}
	return err
}

// Store is Compare and Send, for a file that may have no documents. It returns the plan's Problems.
func Store(ctx context.Context, workspace *client.Client, agent string, file *agentfile.File) ([]string, error) {
	if file.Knowledge == nil {
		return nil, nil
	}
	plan, err := Compare(ctx, workspace, agent, file.Knowledge)
	if err != nil {
		return nil, err
	}
	return plan.Problems, plan.Send(ctx, workspace)
}
