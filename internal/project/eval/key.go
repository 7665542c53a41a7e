package eval

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/attached"
	"fruxon/internal/api/client"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/model/provider"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/project/scenario"
)

// A trial's key is a digest of all that it depends on. A trial is reused only under the same key.

func digest(parts ...any) string {
	sum := sha256.Sum256(jsontext.Of(parts))
	return hex.EncodeToString(sum[:12])
}

// orReason lets what cannot be read count by why not. The trial itself reports it, if it matters.
func orReason[T any](value T, err error) any {
	if err != nil {
		return exitcode.From(err).Reason
	}
	return value
}

func all[T any](fetch func(api.Paging) (api.Page[T], error)) any {
	items, _, err := client.Collect(math.MaxInt32, fetch)
	return orReason(items, err)
}

// keyer remembers what many cases share.
type keyer struct {
	*Eval
	ctx   context.Context
	known map[string]string
}

func (k keyer) once(name string, read func() any) string {
	if _, has := k.known[name]; !has {
		k.known[name] = digest(read())
	}
	return k.known[name]
}

// ofCase covers the scenario, its recording, and the files, triggers and judges that it names.
func (k keyer) ofCase(s *scenario.Scenario) string {
	parts := []any{k.Surroundings, k.Live, s, s.Recording}
	for _, step := range s.Steps {
		paths := slices.Clone(step.Attach)
		if step.Run != nil {
			paths = append(paths, slices.Sorted(maps.Values(step.Run.Files))...)
		}
		for _, path := range paths {
			parts = append(parts, k.attachment(beside(s, path)))
		}
		if step.Fire != nil {
			parts = append(parts, k.trigger(step.Fire.Trigger))
		}
		if step.Converse != nil && step.Converse.Model == "" {
			parts = append(parts, k.deployedModel(s.Agent))
		}
		parts = append(parts, k.judges(step.Expect))
	}
	for _, item := range s.Setup {
		if item.Participant != nil && item.Participant.File != "" {
			_, data, err := agentfile.ReadBeside(filepath.Dir(s.File), item.Participant.File)
			parts = append(parts, orReason(data, err))
		}
		if item.Agent != nil {
			for _, path := range []string{item.Agent.Create, item.Agent.Revision, item.Agent.Draft} {
				if path != "" {
					parts = append(parts, k.agentFile(beside(s, path)))
				}
			}
		}
	}
	return digest(append(parts, k.judges(s.Expect))...)
}

func beside(s *scenario.Scenario, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(s.File), path)
}

func (k keyer) attachment(path string) string {
	return k.once("attachment "+path, func() any {
		file, err := attached.Load(path)
		return orReason(file.AttachmentRef, err)
	})
}

func (k keyer) agentFile(path string) string {
	return k.once("agent file "+path, func() any {
		file, err := agentfile.Load(path, "")
		if err != nil {
			return exitcode.From(err).Reason
		}
		return k.ofBody(file.Body)
	})
}

// deployedModel plays a simulated user who names none, under every variant.
func (k keyer) deployedModel(agent string) string {
	return k.once("model "+agent, func() any {
		deployed, err := k.readBody(k.ctx, Choice{}, subject{agent: agent}, "")
		body, _ := api.ParseBody(deployed.Body) // A revision always parses.
		return orReason(body.Definition.Provider, err)
	})
}

func (k keyer) trigger(id string) string {
	return k.once("trigger "+id, func() any {
		trigger, err := client.Do(k.ctx, k.Workspace, api.GetTrigger, api.TriggerRef{Trigger: id})
		return orReason([]any{trigger.TriggerSettings, trigger.Bindings}, err)
	})
}

func (k keyer) judges(assertions []scenario.Assertion) (digests []string) {
	for _, assertion := range assertions {
		if assertion.ReplyJudge == nil {
			continue
		}
		name := assertion.ReplyJudge.Metric
		digests = append(digests, k.once("metric "+name, func() any {
			metrics, err := client.Do(k.ctx, k.Workspace, api.ListMetrics, api.None{})
			isOther := func(metric api.Metric) bool { return metric.ID != name && !strings.EqualFold(metric.Name, name) }
			return orReason(slices.DeleteFunc(metrics, isOther), err)
		}))
	}
	return digests
}

// ofVariant covers what a variant runs for a scenario.
func (k keyer) ofVariant(variant int, s *scenario.Scenario) string {
	choice := k.Variants[variant]
	if madeBySetup(s.Agent) {
		return digest(choice.Spec, choice.Model, k.agentFile(choice.Spec))
	}
	var parts []any
	for _, of := range subjectsOf(s) {
		parts = append(parts, k.once(digest("body", variant, of.agent, of.draft), func() any {
			return []any{k.ofBody(k.bodies[variant][of].Body), k.advisors(of.agent, nil)}
		}))
	}
	return digest(parts...)
}

// ofBody covers a body, and the provider configs, integrations and assets that it names.
func (k keyer) ofBody(raw json.RawMessage) string {
	body, _ := api.ParseBody(raw) // What does not parse names nothing.
	sorted, _ := jsontext.Decode(raw)
	parts := []any{sorted}
	for _, chosen := range body.Definition.Provider.WithFallbacks(provider.Takes) {
		if info, _ := provider.Lookup(chosen.ProviderID); chosen.TenantConfigID == "" {
			parts = append(parts, k.Getenv(info.BaseURLVariable))
			continue
		}
		parts = append(parts, all(func(paging api.Paging) (api.Page[api.ProviderConfig], error) {
			asked := api.ProviderPage{Provider: chosen.ProviderID, Paging: paging}
			page, err := client.Do(k.ctx, k.Workspace, api.ListProviderConfigs, asked)
			page.Items = slices.DeleteFunc(page.Items, func(config api.ProviderConfig) bool {
				return config.ID != chosen.TenantConfigID && !strings.EqualFold(config.DisplayName, chosen.TenantConfigID)
			})
			return page, err
		}))
	}
	for _, name := range body.Definition.ToolNames() {
		parts = append(parts, all(func(paging api.Paging) (api.Page[api.IntegrationTool], error) {
			return client.Do(k.ctx, k.Workspace, api.ListIntegrationTools, api.IntegrationPage{Integration: name, Paging: paging})
		}))
	}
	for _, id := range body.Definition.AssetIDs() {
		parts = append(parts, orReason(client.Do(k.ctx, k.Workspace, api.GetAsset, api.AssetRef{Asset: id})))
	}
	return digest(append(parts, k.Installed(body.Definition))...)
}

// advisors covers an agent's roster, and what the agents on it have deployed. above are those that lead to it.
func (k keyer) advisors(agent string, above []string) string {
	if slices.Contains(above, agent) {
		return ""
	}
	return k.once("roster "+agent, func() any {
		roster, err := scenario.Roster(k.ctx, k.Workspace, agent)
		parts := []any{orReason(roster, err)}
		for _, entry := range roster {
			if entry.RelatedAgentID != "" {
				deployed, err := k.readBody(k.ctx, Choice{}, subject{agent: entry.RelatedAgentID}, "")
				parts = append(parts, orReason(k.ofBody(deployed.Body), err), k.advisors(entry.RelatedAgentID, append(above, agent)))
			}
		}
		return parts
	})
}
