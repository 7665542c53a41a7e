package passages

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"fruxon/internal/base/document"
	"fruxon/internal/exitcode"
)

func shown(t *testing.T, name, text string) string {
	t.Helper()
	cut, err := Cut(t.Context(), name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	var all string
	for _, passage := range cut {
		all += fmt.Sprintf("[%s]%s", strings.Join(passage.Headings, ">"), passage.Text)
	}
	return all
}

func TestCutHoweverTheFileIsSaved(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"a.md", "Top\n# A #\none\n### C#\ntwo\n## B {#b}\nthree\n# D\n", "[]Top[A]one[A>C#]two[A>B]three[D]D"},
		{"a.md", "A\n===\n\nB\n---\none\n\n---\n- item\n---\n#tag", "[A>B]one\n\n---\n- item\n---\n#tag"},
		{"a.md", "# A\n````sh\n# no\n```\nno\n--\n````\n# B\n    # code", "[A]````sh\n# no\n```\nno\n--\n````[B]# code"},
		{"a.md", "---\ntitle: Café\nlayout: x\n---\n# Café\none\n## B\ntwo", "[Café]one[Café>B]two"},
		{"a.md", "---\nJust words\n---\none", "[]Just words\n\none"},
		{"a.txt", "# one\n\ntwo\n", "[]# one\n\ntwo"},
		{"a.csv", "Name,Price\n\nTea,\"1,5\"\n,\n5\" nail,,x\n", "[]Name: Tea\nPrice: 1,5\n\nName: 5\" nail\nx"},
		{"a.csv", "Prices;\nName;Price, net\nTea;1,5\nRum;2\n", "[]Prices\n\nName: Tea\nPrice, net: 1,5\n\nName: Rum\nPrice, net: 2"},
		{"a.csv", "sep=|\nA|B\n1,2|3", "[]A: 1,2\nB: 3"},
		{"a.tsv", "A,a\tB\n1,2\t3", "[]A,a: 1,2\nB: 3"},
		{"a.html", "<title>T</title><style>p{}</style><h1>A <i>é</i></h1><p>o<b>n</b>e\n&amp; <script>no</script>two<p>x<br>y" +
			"<h2>B</h2><table><tr><td>1<td>2<tr><td>3</table><pre>a\n  b</pre>", "[T>A é]one & two\n\nx\ny[T>A é>B]1 | 2\n3\n\na\n  b"},
	} {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(test.text)
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{test.text, "\ufeff" + test.text, wide, strings.ReplaceAll(test.text, "\n", "\r\n")} {
			if got := shown(t, strings.ToUpper(test.name), saved); got != test.want {
				t.Errorf("%q gave %q, want %q", saved, got, test.want)
			}
		}
	}
}

func TestDeclaredCharset(t *testing.T) {
	if got := shown(t, "a.htm", "<meta charset=windows-1251><p>\xe4\xe0"); got != "[]да" {
		t.Errorf("got %q", got)
	}
}

func TestWhyAFileIsLeftOut(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, test := range []struct{ name, text, want string }{
		{"a.docx", "x", "not a kind of document"},
		{"a.md", "a\x00b", "binary"},
		{"a.html", "\x89PNG\x00", "binary"},
		{"a.txt", " \n", "no text"},
		{"a.html", "<script>x</script>", "no text"},
		{"a.html", strings.Repeat("<div>", 100_000), "cannot be read as HTML"},
		{"a.pdf", "%PDF-1.4", "pdftotext is not on the PATH"},
		{"a.pdf", "words", "not a PDF"},
		{"a.txt", strings.Repeat("a", document.MaxBytes+1), "larger than the limit"},
		{"a.csv", strings.Repeat("a", 1<<20) + strings.Repeat("\n1", 100), "more text than the limit"},
	} {
		_, err := Cut(t.Context(), test.name, []byte(test.text))
		if err == nil || !strings.Contains(err.Error(), test.want) || !strings.Contains(err.Error(), test.name) || exitcode.From(err).Hint == "" {
			t.Errorf("%s: got %v, want %q and a hint", test.name, err, test.want)
		}
	}
}

func TestLongSectionsPartAtParagraphs(t *testing.T) {
	paragraph := strings.Repeat("Some words. ", 100) + "End."
	if got := shown(t, "a.md", "# A\n"+strings.Repeat(paragraph+"\n\n", 3)); got != strings.Repeat("[A]"+paragraph, 3) {
		t.Errorf("got %q", got)
	}
}

func TestPassagesAreBoundedAndLoseNothing(t *testing.T) {
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	rapid.Check(t, func(r *rapid.T) {
		text := "x"
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "語", "b ", "c. ", "d\n", "\n\n", "。"}), 0, 12).Draw(r, "pieces") {
			text += strings.Repeat(piece, rapid.IntRange(1, 2500).Draw(r, "times"))
		}
		cut, err := Cut(t.Context(), "a.txt", []byte(text))
		joined := ""
		for _, passage := range cut {
			if joined += passage.Text; passage.Text == "" || len(passage.Text) > maxPassageBytes || !utf8.ValidString(passage.Text) {
				r.Fatalf("bad passage %q", passage.Text)
			}
		}
		if err != nil || squeezed(joined) != squeezed(text) {
			r.Fatalf("text was lost: %v", err)
		}
	})
}
