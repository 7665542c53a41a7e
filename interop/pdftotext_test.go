//go:build interop

package interop

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"fruxon/internal/base/passages"
)

// pdfOf writes a PDF with one line on each page.
func pdfOf(pages ...string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"}
	kids := ""
	for _, line := range pages {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		content := "BT /F 12 Tf 20 100 Td (" + line + ") Tj ET"
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>", len(objects)+2),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", kids, len(pages))
	file, index := "%PDF-1.4\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(nil, "%s%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", file, index, len(objects)+1, len(file))
}

func TestPdftotextGivesPassagesWithTheirPages(t *testing.T) {
	t.Setenv("PATH", condaInstall(t, "poppler=26.09.0")+string(os.PathListSeparator)+os.Getenv("PATH"))
	got, err := passages.Cut(t.Context(), "terms.PDF", pdfOf("Refunds take five days.", "", `The caf\351 opens at nine.`))
	must(t, err)
	want := []passages.Passage{{Page: 1, Text: "Refunds take five days."}, {Page: 3, Text: "The café opens at nine."}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	for why, data := range map[string][]byte{"has no text": pdfOf(""), "cannot be read by pdftotext": pdfOf("Cut short.")[:60]} {
		if _, err := passages.Cut(t.Context(), "terms.pdf", data); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want %q", err, why)
		}
	}
}
