package content

// mostTokens is far beyond any context window, and short of the largest 32-bit number, which servers send for "unknown".
const mostTokens = 100_000_000

// Believable reports whether one turn can have had so many tokens.
func Believable(tokens int64) bool { return tokens >= 0 && tokens <= mostTokens }
