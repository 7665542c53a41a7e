package api

import (
	"context"
	"strings"

	"fruxon/internal/base/passages"
)

// CutDocument cuts a file into passages. One that cannot be read has a Problem instead.
func CutDocument(ctx context.Context, name string, data []byte) NewDocument {
	document := NewDocument{KnowledgeFile: KnowledgeFile{Name: name, Digest: Digest(data)}, Size: int64(len(data))}
	cut, err := passages.Cut(ctx, name, data)
	if err != nil {
		document.Problem = passages.Problem(name, err)
		return document
	}
	for _, passage := range cut {
		chunk := Chunk{HeadingPath: strings.Join(passage.Headings, " > "), Page: passage.Page, Content: passage.Text}
		document.Chunks = append(document.Chunks, chunk)
	}
	return document
}

// Skipped is the sentence that names a document with a Problem.
func (d NewDocument) Skipped() string {
	return d.Name + " was left out: " + strings.TrimSuffix(d.Problem, ".") + "."
}
