package dataset

import (
	"strings"
	"testing"
)

func TestOtherProgramsDatasets(t *testing.T) {
	samples, err := Read("a.json", []byte("[\n {\"q\": \"a\", \"expected\": 1},\n {\n  \"q\": \"b\"\n }\n]\n"))
	if err != nil || len(samples) != 2 || string(samples[0].Expected) != "1" || string(samples[1].Parameters["q"]) != `"b"` {
		t.Errorf("%+v, %v", samples, err)
	}
	for _, c := range []struct{ file, text, want string }{
		{"a.json", "[\n{\"q\": 1},\n7]", "line 3: an item of the list is not an object"},
		{"a.json", "{\n\"name\": \"n\",\n\"examples\": [{\"q\": 1}]\n}", `a list under "examples"`},
		{"tests.yaml", "- vars:\n    q: a\n", "is YAML"},
		{"a.parquet", "PAR1\x00PAR1", "is Parquet"},
		{"a.jsonl.gz", "\x1f\x8b\x08", "gzip"},
		{"a.csv", "version https://git-lfs.github.com/spec/v1\nsize 1\n", "Git LFS"},
	} {
		if _, err := Read(c.file, []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.file, err, c.want)
		}
	}
}
