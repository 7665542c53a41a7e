package passages

import (
	"bytes"
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"fruxon/internal/base/document"
)

func readHTML(_ context.Context, name string, data []byte, into *outline) error {
	text, err := decodeHTML(name, data)
	if err != nil {
		return err
	}
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return leftOut("file_unreadable", "%s cannot be read as HTML: %v.", name, err).WithHint("Save it as Markdown or text.")
	}
	(&page{into: into}).read(root)
	return nil
}

// decodeHTML follows the declared charset only for what is not UTF-8, as a converted file keeps its old declaration.
func decodeHTML(name string, data []byte) (string, error) {
	if !utf8.Valid(data) {
		declared, _, _ := charset.DetermineEncoding(data, "")
		decoded, err := declared.NewDecoder().Bytes(data)
		if err != nil {
			return "", leftOut("file_encoding", "%s is not in the charset that it declares.", name).WithHint("Save it as UTF-8.")
		}
		data = bytes.TrimPrefix(decoded, []byte("\ufeff"))
	}
	return document.Text(name, data)
}

// page writes the text that a browser would show.
type page struct {
	into         *outline
	gap          string // What parts the next word from the last.
	preformatted bool
}

func (p *page) read(node *html.Node) {
	if node.Type == html.TextNode {
		p.text(node.Data)
		return
	}
	switch node.DataAtom {
	case atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Iframe, atom.Nav:
	case atom.Title:
		p.into.heading(0, textOf(node))
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		p.into.heading(int(node.Data[1]-'0'), strings.TrimRight(textOf(node), "¶ \n"))
	case atom.Pre:
		was := p.preformatted
		p.preformatted = true
		p.children(node, "\n\n")
		p.preformatted = was
	case atom.P, atom.Table, atom.Ul, atom.Ol, atom.Dl, atom.Blockquote, atom.Section, atom.Article, atom.Main, atom.Aside,
		atom.Header, atom.Footer, atom.Figure, atom.Details, atom.Hr:
		p.children(node, "\n\n")
	case atom.Div, atom.Br, atom.Li, atom.Tr, atom.Dt, atom.Dd, atom.Summary, atom.Caption, atom.Figcaption, atom.Address, atom.Option:
		p.children(node, "\n")
	case atom.Td, atom.Th:
		p.children(node, " | ")
	default:
		p.children(node, "")
	}
}

func (p *page) children(node *html.Node, gap string) {
	p.widen(gap)
	for child := range node.ChildNodes() {
		p.read(child)
	}
	p.widen(gap)
}

// widen keeps the wider of two gaps that meet.
func (p *page) widen(gap string) {
	for _, wider := range []string{"\n\n", "\n", " | ", " "} {
		if gap == wider || p.gap == wider {
			p.gap = wider
			return
		}
	}
}

func (p *page) text(text string) {
	shown := text
	if !p.preformatted {
		shown = strings.Join(strings.Fields(text), " ")
		if strings.TrimLeftFunc(text, unicode.IsSpace) != text {
			p.widen(" ")
		}
	}
	if shown == "" {
		return
	}
	p.into.write(p.gap + shown)
	p.gap = ""
	if !p.preformatted && strings.TrimRightFunc(text, unicode.IsSpace) != text {
		p.gap = " "
	}
}

func textOf(node *html.Node) string {
	var inner outline
	(&page{into: &inner}).children(node, "")
	return inner.section.String()
}
