package api

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"fruxon/internal/exitcode"
)

const maxNameLength = 150

// CheckName refuses what cannot name a participant, role, slot or capability.
func CheckName(field, name string) error {
	if strings.TrimSpace(name) == "" || utf8.RuneCountInString(name) > maxNameLength || strings.ContainsFunc(name, unicode.IsControl) {
		return exitcode.New(exitcode.Validation, "invalid_name", "%s must be one line of 1 to %d characters.", field, maxNameLength).WithHint("Set %s, and try again.", field)
	}
	return nil
}

// HasName reports whether a list holds a name, in any letter case.
func HasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(held string) bool { return strings.EqualFold(held, strings.TrimSpace(name)) })
}

func setTrimmed(field, given *string) {
	if given != nil {
		*field = strings.TrimSpace(*given)
	}
}

// Onto returns a participant, which may be new, with the fields set. Addresses are only checked.
func (f ParticipantFields) Onto(p Participant) (Participant, error) {
	setTrimmed(&p.DisplayName, f.DisplayName)
	setTrimmed(&p.Description, f.Description)
	setTrimmed(&p.Email, f.Email)
	setTrimmed(&p.Area, f.Area)
	setTrimmed(&p.RelatedAgentID, f.RelatedAgentID)
	p.ConsultAllowed = *cmp.Or(f.ConsultAllowed, &p.ConsultAllowed)
	if f.Expertise != nil {
		p.Expertise = f.Expertise
	}
	if f.AgentIDs != nil {
		p.AgentIDs = slices.Compact(slices.Sorted(slices.Values(f.AgentIDs)))
	}
	given := ParticipantKind(strings.ToUpper(string(f.Kind)))
	if p.Kind = cmp.Or(p.Kind, given); p.Kind == "" && p.RelatedAgentID != "" {
		p.Kind = AIAgent
	}
	p.Kind = cmp.Or(p.Kind, Person)
	invalid := func(message, hint string) (Participant, error) {
		return p, exitcode.New(exitcode.Validation, "invalid_participant", "%s", message).WithHint("%s", hint)
	}
	switch {
	case given != "" && given != p.Kind:
		return invalid("A participant's kind cannot change.", "Delete it, and create another.")
	case !slices.Contains([]ParticipantKind{Person, Group, AIAgent}, p.Kind):
		return invalid("There is no such kind of participant.", "Set kind to PERSON, GROUP or AI_AGENT.")
	case (p.Kind == AIAgent) != (p.RelatedAgentID != ""):
		return invalid("An AI_AGENT needs a relatedAgentId, and no other kind has one.", "fruxon agents list shows the ids.")
	case strings.EqualFold(p.DisplayName, Tester):
		return invalid("The name "+Tester+" belongs to the built-in participant.", "Choose another displayName.")
	case slices.ContainsFunc(f.Addresses, func(a Address) bool { return a.Provider == "" || a.Address == "" }):
		return invalid("Each address needs a provider and an address.", `Write it as {"provider": "webhook", "address": URL}.`)
	}
	if at := slices.IndexFunc(f.Addresses, Address.IsWebhook); at >= 0 && slices.ContainsFunc(f.Addresses[at+1:], Address.IsWebhook) {
		return invalid("A participant has at most one webhook.", "Create another participant for the second.")
	}
	err := CheckName("displayName", p.DisplayName)
	for _, subject := range p.Expertise {
		err = cmp.Or(err, CheckName("expertise", subject))
	}
	return p, err
}

// IsWebhook reports whether our engine can send to the address.
func (a Address) IsWebhook() bool { return strings.EqualFold(a.Provider, WebhookProvider) }

// Onto returns a stored policy with these fields set.
func (c RosterPolicy) Onto(p RosterPolicy) (RosterPolicy, error) {
	if c.Roles != nil {
		p.Roles = c.Roles
		p.DefaultForRoles = slices.DeleteFunc(slices.Clone(p.DefaultForRoles), func(role string) bool { return !HasName(p.Roles, role) })
	}
	if c.DefaultForRoles != nil {
		p.DefaultForRoles = c.DefaultForRoles
	}
	p.ConsultAllowed, p.MaxUrgency = cmp.Or(c.ConsultAllowed, p.ConsultAllowed), cmp.Or(c.MaxUrgency, p.MaxUrgency)
	if !slices.Contains([]string{"", "LOW", "NORMAL", "HIGH", "EMERGENCY"}, p.MaxUrgency) {
		return p, exitcode.New(exitcode.Validation, "invalid_roster", "There is no urgency %q.", p.MaxUrgency).WithHint("Set maxUrgency to LOW, NORMAL, HIGH or EMERGENCY.")
	}
	for _, role := range p.DefaultForRoles {
		if !HasName(p.Roles, role) {
			return p, exitcode.New(exitcode.Validation, "invalid_roster", "defaultForRoles has %q, and roles does not.", role).WithHint("Add it to roles.")
		}
	}
	var err error
	for _, role := range p.Roles {
		err = cmp.Or(err, CheckName("roles", role))
	}
	return p, err
}

// Onto returns a capability, which may be new, with the fields set.
func (f CapabilityFields) Onto(c Capability) (Capability, error) {
	setTrimmed(&c.Name, f.Name)
	setTrimmed(&c.Area, f.Area)
	setTrimmed(&c.Description, f.Description)
	return c, CheckName("name", c.Name)
}
