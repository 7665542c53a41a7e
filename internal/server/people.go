package server

import (
	"fruxon/internal/api"
	"fruxon/internal/server/runner"
)

func (s *Server) routePeople(r *runner.Runner) {
	handle(s, api.ListParticipants, r.People.List)
	handle(s, api.CreateParticipant, r.People.Create)
	handle(s, api.ListRoster, ofAgent(r, r.People.Roster)) // Ahead of GetParticipant, whose id would match it.
	handle(s, api.GetParticipant, r.People.Get)
	handle(s, api.UpdateParticipant, r.People.Update)
	handle(s, api.EnableParticipant, r.People.Switch(true))
	handle(s, api.DisableParticipant, r.People.Switch(false))
	handle(s, api.DeleteParticipant, r.People.Delete)
	handle(s, api.BindParticipant, ofAgent(r, r.People.Bind))
	handle(s, api.UnbindParticipant, ofAgent(r, r.People.Unbind))
	handle(s, api.SetRosterPolicy, ofAgent(r, r.People.SetPolicy))

	handle(s, api.ListSlots, r.Slots)
	handle(s, api.BindSlot, r.BindSlot)
	handle(s, api.UnbindSlot, ofAgent(r, r.People.UnbindSlot))

	handle(s, api.ListCapabilities, r.People.ListCapabilities)
	handle(s, api.CreateCapability, r.People.CreateCapability)
	handle(s, api.GetCapability, r.People.GetCapability)
	handle(s, api.UpdateCapability, r.People.UpdateCapability)
	handle(s, api.DeleteCapability, r.People.DeleteCapability)

	handle(s, api.ListConsultPins, r.People.ListPins)
	handle(s, api.CreateConsultPin, r.People.CreatePin)
	handle(s, api.GetConsultPin, r.People.GetPin)
	handle(s, api.DeleteConsultPin, r.People.DeletePin)
}
