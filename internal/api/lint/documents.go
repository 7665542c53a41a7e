package lint

import (
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
)

func (r *Report) checkDocuments(body api.Body) {
	definition := body.Definition
	attaches := len(definition.AssetIDs()) > 0
	if setting, _ := jsontext.Decode(definition.AssetConfig); switchedOn(setting) && !attaches {
		var config api.AssetConfig
		if json.Unmarshal(definition.AssetConfig, &config) != nil || !config.Enabled || len(definition.Knowledge) == 0 {
			r.Warn(Unsupported, "/definition/assetConfig", "This assetConfig attaches no asset on our engine.",
				`Write {"enabled": true, "assetIds": [ID]}, with ids from fruxon assets list, or remove it.`)
		}
	}
	// Beside assetConfig, the list only repeats it.
	if listed, _ := jsontext.Decode(body.Assets); !attaches {
		r.refuseIfOn(listed, "/assets")
	}
}
