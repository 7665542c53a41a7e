package api

// Attachment is a file for the model: an image, a PDF or text. It is also the value of an ASSET parameter.
type Attachment struct {
	Name        string `json:"name"`                  // Without a folder.
	ContentType string `json:"contentType,omitempty"` // The bytes decide what the file is taken for.
	Data        string `json:"data"`                  // In base64.
}

// AttachmentRef names a file that a run was given.
type AttachmentRef struct {
	Name      string `json:"name"`
	Digest    string `json:"digest"`              // SHA-256, in hex.
	Parameter string `json:"parameter,omitempty"` // The ASSET parameter that it was the value of.
}

// AttachmentQuery asks for a file of a run, or of an earlier run that it saw.
type AttachmentQuery struct {
	RecordRef
	Digest string `path:"digest"`
}

// GetAttachment returns a file as it was given.
var GetAttachment = Op[AttachmentQuery, Attachment]{
	Method: "GET", Path: recordPath + "/attachments/{digest}", Scope: ReadTraces, Feature: "attachments",
}
