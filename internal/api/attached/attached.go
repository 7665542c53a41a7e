// Package attached checks the files that a run is given. It is pure, so the CLI and the server refuse the same.
package attached

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/picture"
	"fruxon/internal/exitcode"
)

const (
	mostFiles = 20
	// mostBytes, once in base64, leaves a third of the server's largest request for the rest.
	mostBytes   = 32 << 20
	longestName = 255
)

// The media types of what is not an image.
const (
	PDF  = "application/pdf"
	Text = "text/plain"
)

// File is an attachment that has passed its checks.
type File struct {
	api.AttachmentRef
	MediaType string
	Data      []byte
}

// Digest names bytes wherever they are stored or recorded.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Encoded is the file as a request holds it.
func (f File) Encoded() api.Attachment {
	return api.Attachment{Name: f.Name, ContentType: f.MediaType, Data: base64.StdEncoding.EncodeToString(f.Data)}
}

// Load reads a user's file.
func Load(path string) (File, error) {
	data, err := document.ReadFile(path)
	if err != nil {
		return File{}, err
	}
	return New(filepath.Base(path), data)
}

// New goes by the bytes, as a provider rejects a file whose stated type is not its real one.
// Text becomes UTF-8 with plain newlines, so that it has one digest however it was saved or checked out.
func New(name string, data []byte) (File, error) {
	hasFolder := strings.ContainsAny(name, `/\`)
	if strings.Trim(name, ". ") == "" || len(name) > longestName || hasFolder || strings.ContainsFunc(name, unicode.IsControl) {
		return File{}, invalid("%.80q is not a file's name.", name).
			WithHint("Give each attachment a name with no folder, such as invoice.pdf.")
	}
	file := File{AttachmentRef: api.AttachmentRef{Name: name}, MediaType: picture.Type(data), Data: data}
	switch {
	case len(data) == 0:
		return file, invalid("The attachment %s is empty.", name).WithHint("Check the file, or leave it out.")
	case file.MediaType != "":
		if err := picture.Check(data); err != nil {
			return file, ImageError(name, err)
		}
	case bytes.HasPrefix(bytes.TrimLeft(data, "\uFEFF \t\r\n"), []byte("%PDF-")):
		file.MediaType = PDF
	case slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"}, strings.ToLower(filepath.Ext(name))):
		return file, invalid("The attachment %s is not the image or PDF that its name says.", name).
			WithHint("Open it: it may be a failed download, a Git LFS pointer, or of another format.")
	default:
		text, err := document.Text(name, data)
		if err != nil {
			return file, unsupported(name, data, exitcode.From(err))
		}
		file.MediaType, file.Data = Text, []byte(strings.ReplaceAll(text, "\r\n", "\n"))
		if len(file.Data) == 0 {
			return New(name, nil)
		}
	}
	file.Digest = Digest(file.Data)
	return file, nil
}

// unsupported tells text in another encoding from a file of another kind, as each has its own remedy.
func unsupported(name string, data []byte, notText *exitcode.Error) error {
	const reason = "unsupported_attachment"
	export := document.ExportHint(name)
	if export == "" && bytes.IndexByte(data, 0) < 0 {
		return exitcode.New(exitcode.Validation, reason, "The attachment %s", notText.Message).WithHint("%s", notText.Hint)
	}
	return exitcode.New(exitcode.Validation, reason, "The attachment %s is not a PNG, JPEG, GIF or WebP image, a PDF, or UTF-8 text.", name).
		WithHint("%s", cmp.Or(export, "Convert it to one of those. If it is text, save it as UTF-8."))
}

// ImageError words a failure of package picture.
func ImageError(name string, cause error) error {
	if errors.Is(cause, picture.ErrTooLarge) {
		return tooLarge("The attachment %s is too large: %v.", name, cause).WithHint("Scale it down, or cut it into parts.")
	}
	return invalid("The attachment %s was refused: %v.", name, cause).WithHint("Save it again as a still PNG or JPEG.")
}

func invalid(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_attachment", format, args...)
}

func tooLarge(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "attachment_too_large", format, args...)
}

// CheckSizes refuses, without decoding any, files that are beyond the limits of one run.
func CheckSizes(given []api.Attachment) error {
	if len(given) > mostFiles {
		return exitcode.New(exitcode.Validation, "too_many_attachments", "A run may have %d attachments.", mostFiles).
			WithHint("Send the rest in a later message of the session.")
	}
	total := 0
	for _, one := range given {
		letters := len(strings.TrimRight(one.Data, "=")) - strings.Count(one.Data, "\n") - strings.Count(one.Data, "\r")
		size := base64.RawStdEncoding.DecodedLen(max(0, letters))
		if size > document.MaxBytes {
			return tooLarge("The attachment %.80s is larger than %d MiB.", one.Name, document.MaxBytes>>20).
				WithHint("Split it, or compress it.")
		}
		if total += size; total > mostBytes {
			return tooLarge("With %.80s, the attachments come to more than %d MiB.", one.Name, mostBytes>>20).
				WithHint("Send the rest in a later message of the session.")
		}
	}
	return nil
}

// Decode reads an attachment whose size has been checked.
func Decode(given api.Attachment) (File, error) {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(given.Data, "=\r\n"))
	if err != nil {
		return File{}, invalid("The data of the attachment %.80s is not base64.", given.Name).
			WithHint("Send the file's bytes in standard base64, with no data: prefix.")
	}
	return New(given.Name, data)
}

// Gather returns a request's files: its attachments, and then the values of its ASSET parameters, by name.
func Gather(given []api.Attachment, values api.Values, declared []api.Parameter) ([]File, error) {
	all, parameters := slices.Clone(given), make([]string, len(given))
	assets := map[string]api.Parameter{}
	for _, parameter := range slices.Backward(declared) { // Of two with one name, the first counts.
		if parameter.Kind() == api.Asset {
			assets[parameter.Name] = parameter
		}
	}
	for _, name := range slices.Sorted(maps.Keys(assets)) {
		value, isFile := fileIn(values[name])
		if !isFile {
			continue
		}
		if assets[name].Secret {
			return nil, invalid("The parameter %s is secret, and a file cannot be masked.", name).
				WithHint("Remove secret from its declaration.")
		}
		all, parameters = append(all, value), append(parameters, name)
	}
	if err := CheckSizes(all); err != nil {
		return nil, err
	}
	var files []File
	for i, one := range all {
		file, err := Decode(one)
		if err != nil {
			return nil, err
		}
		file.Parameter = parameters[i]
		files = append(files, file)
	}
	return files, nil
}

func fileIn(value json.RawMessage) (file api.Attachment, isFile bool) {
	isFile = json.Unmarshal(value, &file) == nil && file.Data != ""
	return file, isFile
}

// IsFile reports whether a parameter's value is an attachment.
func IsFile(value json.RawMessage) bool {
	_, isFile := fileIn(value)
	return isFile
}
