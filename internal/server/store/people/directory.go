package people

import (
	"context"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// Directory is whom one run of an agent can reach.
type Directory struct {
	Members      []Member
	Slots        []api.SlotState  // Those that the run's body declares.
	Capabilities []api.Capability // Those that lead to an advisor.
	pins         []api.ConsultPin
	contacts     map[string]api.Participant // Those bound to slots, by id. They need not be members.
}

// Directory costs one query for an agent with no advisor and no slot.
func (s Store) Directory(ctx context.Context, who api.Principal, agent string, declared []api.Slot) (d Directory, err error) {
	if d.Members, err = s.Members(ctx, who, agent); err != nil {
		return d, err
	}
	if len(declared) > 0 {
		if d.Slots, err = s.Slots(ctx, who, agent, declared); err != nil {
			return d, err
		}
		d.Slots, d.contacts = d.Slots[:len(declared)], map[string]api.Participant{}
	}
	for _, slot := range d.Slots {
		if id := slot.ParticipantID; id != "" {
			if d.contacts[id], err = s.Get(ctx, who, api.ParticipantRef{Participant: id}); err != nil {
				return d, err
			}
		}
	}
	if d.advisors() == nil {
		return d, nil
	}
	if d.pins, err = s.Pins(ctx, who, agent); err != nil {
		return d, err
	}
	all, err := s.Capabilities(ctx, who)
	d.Capabilities = slices.DeleteFunc(all, func(capability api.Capability) bool {
		_, unroutable := d.Advisor("", "", capability.Name)
		return unroutable != nil
	})
	return d, err
}

func where(members []Member, keep func(Member) bool) (kept []Member) {
	for _, member := range members {
		if keep(member) {
			kept = append(kept, member)
		}
	}
	return kept
}

func (d Directory) advisors() []Member {
	return where(d.Members, func(m Member) bool { return m.Entry.Advises() })
}

// IsContact reports whether the model is told of a member that it cannot ask. One
// with no role may be a customer, whom other customers must not hear of.
func (m Member) IsContact() bool { return m.Enabled && len(m.Addresses) > 0 && len(m.Entry.Roles) > 0 }

// CanAsk reports whether a question could reach anyone.
func (d Directory) CanAsk() bool {
	return d.advisors() != nil || slices.ContainsFunc(d.Slots, func(slot api.SlotState) bool { return slot.Bound })
}

// CanNotify reports whether there is a slot, or a member with an address.
func (d Directory) CanNotify() bool {
	return len(d.Slots) > 0 || slices.ContainsFunc(d.Members, func(m Member) bool { return m.Enabled && len(m.Addresses) > 0 })
}

// NameOf is what the model calls a member: its display name, unless a slot or another member has that too.
func (d Directory) NameOf(member Member) string {
	if _, isSlot := d.slot(member.DisplayName); isSlot || len(d.named(member.DisplayName)) > 1 {
		return member.ID
	}
	return member.DisplayName
}

func (d Directory) named(name string) []Member {
	return where(d.Members, func(m Member) bool { return api.HasName([]string{m.ID, m.DisplayName}, name) })
}

func (d Directory) slot(name string) (api.SlotState, bool) {
	for _, slot := range d.Slots {
		if api.HasName([]string{slot.Name}, name) {
			return slot, true
		}
	}
	return api.SlotState{}, false
}

// unreachable is an error for the model, with the names that it can use.
func (d Directory) unreachable(format string, args ...any) error {
	var names []string
	for _, member := range where(d.Members, func(m Member) bool { return m.Entry.Advises() || m.IsContact() }) {
		names = append(names, d.NameOf(member))
	}
	for _, slot := range d.Slots {
		names = append(names, slot.Name)
	}
	err := exitcode.New(exitcode.NotFound, "no_match", format, args...)
	if names == nil {
		return err
	}
	return err.WithHint("The names that you have: %s.", strings.Join(names, ", "))
}

// Advisor picks whom a question goes to. A pin on its capability outranks all
// else. The operator queue is a participant with a name and no id.
func (d Directory) Advisor(to, role, capability string) (api.Participant, error) {
	for _, pin := range d.pins {
		if api.HasName([]string{pin.Capability}, capability) {
			to = pin.ParticipantID
		}
	}
	candidates := d.advisors()
	if to != "" {
		return d.resolve(to, candidates)
	}
	if capability != "" {
		if candidates = where(candidates, func(m Member) bool { return api.HasName(m.Expertise, capability) }); candidates == nil {
			return api.Participant{}, d.unreachable("No advisor has the capability %q.", capability)
		}
	}
	switch {
	case role != "":
		return d.holder(role, candidates)
	case capability != "" || len(candidates) == 1:
		return candidates[0].Participant, nil
	case candidates == nil && len(d.Slots) == 1:
		return d.resolve(d.Slots[0].Name, nil)
	}
	return api.Participant{}, d.unreachable("Say whom to ask, with to, role or capability.")
}

// Recipient finds whom a message goes to.
func (d Directory) Recipient(to string) (api.Participant, error) {
	return d.resolve(to, where(d.Members, func(m Member) bool { return m.Enabled && len(m.Addresses) > 0 }), d.Members...)
}

// resolve follows a slot, or the name or id of a member. A role goes to one of eligible, and a name to one of those or of also.
func (d Directory) resolve(name string, eligible []Member, also ...Member) (api.Participant, error) {
	if slot, found := d.slot(name); found {
		switch slot.BindingType {
		case api.ToParticipant:
			return d.ifEnabled(d.contacts[slot.ParticipantID])
		case api.ToRole:
			return d.holder(slot.Role, eligible)
		case api.ToQueue:
			return api.Participant{DisplayName: slot.Name}, nil
		}
		return api.Participant{}, d.unreachable("The contact %s is bound to nobody.", slot.Name)
	}
	if contact, found := d.contacts[name]; found {
		return d.ifEnabled(contact)
	}
	switch named := d.named(name); {
	case len(named) > 1:
		return api.Participant{}, d.unreachable("Several participants are named %q.", name)
	case named == nil:
		return api.Participant{}, d.unreachable("Nobody on your roster is named %q.", name)
	case named[0].Enabled && where(slices.Concat(eligible, also), func(m Member) bool { return m.ID == named[0].ID }) == nil:
		return api.Participant{}, d.unreachable("%s cannot be asked: consultAllowed is off.", named[0].DisplayName)
	default:
		return d.ifEnabled(named[0].Participant)
	}
}

func (d Directory) ifEnabled(p api.Participant) (api.Participant, error) {
	if !p.Enabled {
		return api.Participant{}, d.unreachable("%s is disabled.", p.DisplayName)
	}
	return p, nil
}

// holder picks the role's default, or else its first holder by name.
func (d Directory) holder(role string, candidates []Member) (api.Participant, error) {
	holders := slices.Concat(
		where(candidates, func(m Member) bool { return api.HasName(m.Entry.DefaultForRoles, role) }),
		where(candidates, func(m Member) bool { return api.HasName(m.Entry.Roles, role) }))
	if len(holders) == 0 {
		return api.Participant{}, d.unreachable("Nobody who can be reached has the role %q.", role)
	}
	return holders[0].Participant, nil
}
