package trigger

import (
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
)

const shortestTimeout, longestTimeout = 60, 30 * 24 * 60 * 60

// Check finds all that is wrong with a trigger in itself.
func Check(given api.NewTrigger) (report lint.Report) {
	if strings.TrimSpace(given.DisplayName) == "" {
		report.Fail("missing_name", "/displayName", "The trigger has no displayName.", "Give it a name that no other trigger has.")
	}
	if given.Timeout != 0 && (given.Timeout < shortestTimeout || given.Timeout > longestTimeout) {
		report.Fail("invalid_timeout", "/timeout", "The timeout must be from 60 seconds to 30 days.", "Give it in seconds, or leave it out.")
	}
	choose(&report, "/kind", given.Kind, api.ScheduleTrigger, api.WebhookTrigger, api.IntegrationTrigger)
	if given.Kind == api.ScheduleTrigger {
		ParseSchedule(given.TriggerSchedule, &report)
		if given.Filter != nil && len(given.Filter.Conditions) > 0 {
			report.Fail("unused_field", "/filter", "A schedule has no payload to filter.", "Leave the filter out.")
		}
	} else if given.TriggerSchedule != (api.TriggerSchedule{}) {
		report.Fail("unused_field", "/kind", "Only a SCHEDULE trigger has a schedule or a time zone.", "Leave those fields out.")
	}
	if given.Kind != api.IntegrationTrigger && given.IntegrationID+given.IntegrationConfigID+given.EventType != "" {
		report.Fail("unused_field", "/kind", "Only an INTEGRATION_EVENT trigger has an integration or an event type.", "Leave those fields out, and use a filter.")
	}
	if given.Filter != nil {
		if given.Filter.Match != "" {
			choose(&report, "/filter/match", given.Filter.Match, "ALL", "ANY")
		}
		for i, condition := range given.Filter.Conditions {
			checkCondition(&report, jsontext.Pointer("/filter/conditions", i), condition)
		}
	}
	for i, binding := range given.Bindings {
		at := jsontext.Pointer("/bindings", i)
		if lint.AgentID(binding.AgentID) != nil || slices.ContainsFunc(given.Bindings[:i], func(b api.TriggerBinding) bool { return b.AgentID == binding.AgentID }) {
			report.Fail("invalid_binding", at+"/agentId", fmt.Sprintf("%q is not an agent's id, or is bound twice.", binding.AgentID), "Name each agent once.")
		}
		checkMappings(&report, at+"/parameterMappings", given.Kind, binding.ParameterMappings)
	}
	return report
}

// choose returns the place of a value among those allowed, or reports it and returns -1.
func choose(report *lint.Report, at, value string, allowed ...string) int {
	index := slices.Index(allowed, value)
	if index < 0 {
		message := fmt.Sprintf("%s cannot be %q. %s", at[strings.LastIndex(at, "/")+1:], value, suggest.Sentence(value, allowed))
		report.Fail("invalid_choice", at, strings.TrimSpace(message), "Use one of: "+strings.Join(allowed, ", ")+".")
	}
	return index
}

func checkPath(report *lint.Report, at, path string) {
	if _, err := parsePath(path); err != nil {
		report.Fail("invalid_path", at, err.Error()+".", pathHint)
	}
}

func checkCondition(report *lint.Report, at string, c api.FilterCondition) {
	checkPath(report, at+"/path", c.Path)
	if choose(report, at+"/operator", c.Operator, slices.Concat(binary, orderings, listed, unary)...) < 0 {
		return
	}
	wantsList := slices.Contains(listed, c.Operator)
	wantsValue := !wantsList && !slices.Contains(unary, c.Operator)
	if wantsList != (len(c.Values) > 0) || wantsValue == isNull(c.Value) {
		report.Fail("invalid_operand", at, c.Operator+" has the wrong operands.", "IN and NOT_IN take values; "+strings.Join(unary, ", ")+" take nothing; the rest take value.")
	} else if _, ordered := compare(c.Value, c.Value); !ordered && slices.Contains(orderings, c.Operator) {
		report.Fail("invalid_operand", at+"/value", c.Operator+" cannot order this value.", "Give a number or an RFC 3339 time.")
	} else if _, err := pattern(c); err != nil && strings.HasSuffix(c.Operator, "MATCHES") {
		report.Fail("invalid_operand", at+"/value", "The pattern does not compile: "+err.Error()+".", "Write it in RE2 syntax.")
	}
}

func checkMappings(report *lint.Report, list, kind string, mappings []api.ParameterMapping) {
	seen := map[string]bool{"": true}
	for i, mapping := range mappings {
		at := jsontext.Pointer(list, i)
		if seen[mapping.ParameterName] {
			report.Fail("invalid_mapping", at+"/parameterName", fmt.Sprintf("The parameter name %q is empty or mapped twice.", mapping.ParameterName), "Map each parameter once.")
		}
		seen[mapping.ParameterName] = true
		choose(report, at+"/kind", mapping.Kind, api.LiteralMapping, api.PathMapping, api.TemplateMapping)
		if isNull(mapping.Value) {
			report.Fail("invalid_mapping", at+"/value", "The mapping has no value.", "Give it a literal, a path or a template.")
			continue
		}
		for _, path := range pathsOf(mapping) {
			checkPath(report, at+"/value", path)
			if kind == api.ScheduleTrigger && strings.HasPrefix(path, "payload") {
				report.Fail("invalid_path", at+"/value", "A schedule has no payload.", "Use a literal, or trigger.now.")
			}
		}
	}
}
