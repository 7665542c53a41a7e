package ndjson

// WatchFrames holds one of each frame that a watch of test chats can carry.
func WatchFrames() []Frame { return []Frame{Start{}, StreamLive{}, ChatChange{}, Stopped{}, Error{}} }

// StreamLive says that the watch has begun.
type StreamLive struct{}

// ChatChange is one change to a test chat.
type ChatChange struct {
	Kind           string `json:"kind"` // UPDATED or DELETED.
	ConversationID string `json:"conversation_id"`
}

// Stopped ends a stream that went well and has no result.
type Stopped struct{}

func (StreamLive) FrameType() string { return "stream_live" }
func (ChatChange) FrameType() string { return "event" }
func (Stopped) FrameType() string    { return "stopped" }
