package doctor

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/internal/checks"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/model/provider"
)

const providersTitle = "Providers"

// checkProviders names variables and never their values, as an address can hold a key too.
func (e *exam) checkProviders() {
	if e.remote {
		e.note(providersTitle, checks.Skip, "The workspace's server holds the keys of its providers.")
		return
	}
	before := len(e.Checks)
	var keys []string
	for _, info := range provider.All() {
		if info.ID == provider.Scripted {
			continue
		}
		if !info.KeyOptional {
			keys = append(keys, info.KeyVariable)
		}
		e.checkProvider(info)
	}
	if e.localOpen {
		e.checkProviderConfigs()
	}
	if len(e.Checks) == before {
		e.Add(checks.Check{
			Title: providersTitle, Status: checks.Warn, Code: "no_provider",
			Detail: "No provider has a key or an address, so only scripted agents and an Ollama on this machine can run.",
			Hint:   "Set one of " + strings.Join(keys, ", ") + ", or OPENAI_BASE_URL for a server of your own.",
		})
	}
}

func (e *exam) isSet(variable string) bool { return strings.TrimSpace(e.call.Getenv(variable)) != "" }

func (e *exam) checkProvider(info provider.Info) {
	var set []string
	for _, variable := range []string{info.KeyVariable, info.BaseURLVariable} {
		if e.isSet(variable) {
			set = append(set, variable)
		}
	}
	if set == nil {
		return
	}
	title, endpoint := "Provider "+info.ID, info.EndpointFromEnv(e.call.Getenv)
	_, err := provider.New(provider.Config{ID: info.ID, Endpoint: endpoint})
	switch {
	case err != nil && endpoint.APIKey == "":
		// Other programs read these variables too, and with no key the address may be theirs.
		e.report(title, checks.Warn, err)
	case err != nil:
		e.report(title, checks.Fail, err)
	case endpoint.APIKey != "" && inTheClear(endpoint.BaseURL):
		e.Add(checks.Check{
			Title: title, Status: checks.Fail, Code: "insecure_address",
			Detail: fmt.Sprintf("%s is plain http to another machine, so a run refuses to send %s there.", info.BaseURLVariable, info.KeyVariable),
			Hint:   "Use https, or a tunnel on localhost. If the server needs no key, unset " + info.KeyVariable + ".",
		})
	default:
		e.note(title, checks.OK, "Set, and not tried: %s.", strings.Join(set, ", "))
	}
}

func inTheClear(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return !ip.IsLoopback() && parsed.Hostname() != "localhost"
}

func (e *exam) checkProviderConfigs() {
	configs, err := paging.List(e.call, paging.Options{All: true}, api.ListProviderConfigs, func(page api.Paging) api.ProviderPage {
		return api.ProviderPage{Provider: api.AllProviders, Paging: page}
	})
	if err != nil {
		e.report(providersTitle, checks.Fail, err)
	}
	for _, config := range configs {
		title := "Provider config " + config.DisplayName
		if config.KeyEnv != "" && !e.isSet(config.KeyEnv) {
			e.Add(checks.Check{
				Title: title, Status: checks.Warn, Code: "provider_auth",
				Detail: fmt.Sprintf("It takes its key from %s, which is not set.", config.KeyEnv), Hint: "Set " + config.KeyEnv + " where the agent runs.",
			})
			continue
		}
		e.note(title, checks.OK, "Defined, and not tried: fruxon llm-providers configs test %s %s does that.", config.ProviderID, config.ID)
	}
}
