package dataset

import (
	"encoding/csv"
	"strings"
	"testing"
	"unicode/utf8"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

func FuzzRead(f *testing.F) {
	for _, text := range []string{"Title\nUser Query;Expected\r\n\"a;b\";c\n", "sep=|\na|expected\n1|2", "sep=\"\na", "a,b;expected\n", "{\"text\":\"Hi\",\"expected\":1}\n\ufeff{\"parameters\":{\"a\":1}}", "[1]"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		samples, err := Read("samples", data)
		if err != nil && (!exitcode.Is(err, exitcode.Validation) || exitcode.From(err).Hint == "") || err == nil && len(samples) == 0 {
			t.Errorf("%q gave no samples, and %v", data, err)
		}
		if _, err := jsontext.Marshal(samples); err != nil {
			t.Errorf("%q cannot be sent: %v", data, err)
		}
	})
}

// FuzzCells wants a cell to arrive as it was written, whichever separator a spreadsheet used.
func FuzzCells(f *testing.F) {
	f.Add("a,b;c\td", "\"quoted\"\nexpected")
	f.Add("sep=;", "Expected")
	f.Fuzz(func(t *testing.T, question, answer string) {
		question, answer = strings.TrimSpace(question), strings.TrimSpace(answer)
		if both := question + " " + answer; question == "" || question == "question" || !utf8.ValidString(both) || strings.ContainsAny(both, "\x00\r") {
			return
		}
		for _, separator := range ",;\t" {
			var file strings.Builder
			writer := csv.NewWriter(&file)
			writer.Comma = separator
			if err := writer.WriteAll([][]string{{"question", "expected"}, {question, answer}}); err != nil {
				t.Fatal(err)
			}
			samples, err := Read("a.csv", []byte(file.String()))
			if err != nil || len(samples) != 1 || jsontext.Text(samples[0].Parameters["question"]) != question || jsontext.Text(samples[0].Expected) != answer {
				t.Errorf("%q gave %s, %v", &file, jsontext.Of(samples), err)
			}
		}
	})
}
