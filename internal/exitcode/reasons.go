package exitcode

// The reasons that other code branches on, of faults in this machine's files and settings.
const (
	ReasonFileNotFound     = "file_not_found"
	ReasonNoWorkspace      = "no_workspace"
	ReasonConfigUnreadable = "config_unreadable"
	ReasonNewerFormat      = "newer_format"
)
