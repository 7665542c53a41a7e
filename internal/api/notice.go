package api

// Notice is the engine's remark on something that fails no request.
type Notice struct{ Reason, Message, Hint string }
