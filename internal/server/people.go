package server

import (
	"fruxon/internal/api"
)

func (s *Server) routePeople(app *App) {
	handle(s, api.ListParticipants, app.Stores.People.List)
	handle(s, api.CreateParticipant, app.Stores.People.Create)
	handle(s, api.ListRoster, app.Stores.People.Roster, s.agentExists) // Ahead of GetParticipant, whose id would match it.
	handle(s, api.GetParticipant, app.Stores.People.Get)
	handle(s, api.UpdateParticipant, app.Stores.People.Update)
	handle(s, api.EnableParticipant, app.Stores.People.Switch(true))
	handle(s, api.DisableParticipant, app.Stores.People.Switch(false))
	handle(s, api.DeleteParticipant, app.Stores.People.Delete)
	handle(s, api.BindParticipant, app.Stores.People.Bind, s.agentExists)
	handle(s, api.UnbindParticipant, app.Stores.People.Unbind, s.agentExists)
	handle(s, api.SetRosterPolicy, app.Stores.People.SetPolicy, s.agentExists)

	handle(s, api.ListSlots, app.Directory.Slots)
	handle(s, api.BindSlot, app.Directory.BindSlot)
	handle(s, api.UnbindSlot, app.Stores.People.UnbindSlot, s.agentExists)

	handle(s, api.ListCapabilities, app.Stores.People.ListCapabilities)
	handle(s, api.CreateCapability, app.Stores.People.CreateCapability)
	handle(s, api.GetCapability, app.Stores.People.GetCapability)
	handle(s, api.UpdateCapability, app.Stores.People.UpdateCapability)
	handle(s, api.DeleteCapability, app.Stores.People.DeleteCapability)

	handle(s, api.ListConsultPins, app.Stores.People.ListPins)
	handle(s, api.CreateConsultPin, app.Stores.People.CreatePin)
	handle(s, api.GetConsultPin, app.Stores.People.GetPin)
	handle(s, api.DeleteConsultPin, app.Stores.People.DeletePin)
}
