package api

import (
	"cmp"
	"encoding/json"
	"net/url"

	"github.com/tidwall/gjson"

	"fruxon/internal/exitcode"
)

// EndUser returns the id that a request gives as userId or as chatUser, or "".
func (r RunRequest) EndUser() (string, error) {
	hosted := ChatUserID(r.ChatUser)
	id := cmp.Or(r.UserID, hosted)
	if hosted != "" && hosted != id {
		return "", exitcode.New(exitcode.Validation, "invalid_request", "userId and chatUser name two end users.").WithHint("Send only userId.")
	}
	if id != "" && r.ParticipantID != "" {
		return "", exitcode.New(exitcode.Validation, "invalid_request", "A run talks to an end user or to a participant, and not to both.").
			WithHint("Leave out userId (--user-id) or participantId (--as).")
	}
	return id, nil
}

// ChatUserID reads a chatUser: an id, or an object that holds one.
func ChatUserID(chatUser json.RawMessage) string {
	for _, path := range []string{"@this", "id", "userId", "externalId"} {
		if id := gjson.GetBytes(chatUser, path); id.Type == gjson.Number {
			return id.Raw
		} else if id.Str != "" {
			return id.Str
		}
	}
	return ""
}

// EndUserSubject is the key of the memories about one end user of one user's application. No two pairs have the same.
func EndUserSubject(user, id string) string {
	return "end-user:" + url.QueryEscape(user) + ":" + url.QueryEscape(id)
}

// AdvisorSubject is the key of an advisor's memories about the agent that asks. asker is that agent's own subject, if it is an end user.
func AdvisorSubject(agent, asker string) string {
	if asker == "" {
		return "agent:" + agent
	}
	return asker + ":agent:" + agent
}
