package responses

import "encoding/json"

// event holds the fields of every event that we read.
type event struct {
	Type     string          `json:"type"`
	Delta    string          `json:"delta"`
	Item     *item           `json:"item"`
	Response json.RawMessage `json:"response"`
	Error    json.RawMessage `json:"error"`
}

// response is an answer that was not streamed, and the end of one that was.
type response struct {
	Status            string          `json:"status"`
	Output            []item          `json:"output"`
	Error             json.RawMessage `json:"error"`
	Usage             json.RawMessage `json:"usage"`
	IncompleteDetails struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
}
