package lint

import (
	"fmt"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/suggest"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
)

// checkAPI holds provider.api to the APIs that its provider has. The scripted provider stands in for any.
func (r *Report) checkAPI(chosen api.Provider, at string) {
	names := []string{string(model.ResponsesAPI), string(model.ChatAPI)}
	info, known := provider.Lookup(chosen.ProviderID)
	switch name := string(chosen.API); {
	case name == "":
	case !slices.Contains(names, name):
		r.Fail("invalid_value", at+"/api", fmt.Sprintf("%q is not an API.", name),
			suggest.Sentence(name, names)+"Write responses or chat, or leave it out.")
	case known && info.ID != provider.Scripted && !slices.Contains(info.APIs(), chosen.API):
		r.Fail("invalid_value", at+"/api", fmt.Sprintf("The %s provider has no %s API.", info.ID, name),
			"Remove api.")
	}
}
