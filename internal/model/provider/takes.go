package provider

import (
	"slices"

	"fruxon/internal/model"
)

// Takes reports whether nothing is known against giving a model these settings and built-in tools.
func Takes(providerID, modelName string, settings model.Settings, builtInTools ...string) bool {
	info, _ := Lookup(providerID)
	lacks := func(tool string) bool { return !slices.Contains(info.BuiltInTools, tool) }
	return RefusedSettings(providerID, modelName, settings) == nil && !slices.ContainsFunc(builtInTools, lacks)
}

// Exists reports whether there is a provider with this id.
func Exists(id string) bool {
	_, known := Lookup(id)
	return known
}
