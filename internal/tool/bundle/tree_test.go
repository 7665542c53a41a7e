package bundle

import (
	"archive/tar"
	"bytes"
	"slices"
	"strconv"
	"testing"

	"fruxon/internal/exitcode"
)

func archiveOf(t *testing.T, headers ...tar.Header) *bytes.Buffer {
	var written bytes.Buffer
	archive := tar.NewWriter(&written)
	for _, header := range headers {
		if err := archive.WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
	}
	return &written
}

func TestAnArchiveKeepsOnlyWhatLiesWithinIt(t *testing.T) {
	link := func(kind byte, name, target string) tar.Header {
		return tar.Header{Typeflag: kind, Name: "package/" + name, Linkname: target}
	}
	got, err := readArchive(archiveOf(t,
		tar.Header{Name: "package/kept"}, link(tar.TypeSymlink, "sub/copy", "../kept"),
		tar.Header{Name: "package/../up"}, tar.Header{Name: "../up"}, tar.Header{Name: "/top"}, tar.Header{Name: `package/..\up`}, tar.Header{Name: "package/\x1b[2J"},
		link(tar.TypeSymlink, "up", "../kept"), link(tar.TypeSymlink, "top", "/kept"), link(tar.TypeLink, "hard", "../up"), link(tar.TypeFifo, "pipe", ""),
	), 1)
	if err != nil {
		t.Fatal(err)
	}
	if names := got.below("."); !slices.Equal(names, []string{"kept", "sub/copy"}) || len(got.skipped) != 9 {
		t.Errorf("kept %q, and skipped %+v", names, got.skipped)
	}
}

func TestAnArchivePastALimitIsRefused(t *testing.T) {
	many := make([]tar.Header, mostFiles+1)
	for i := range many {
		many[i].Name = strconv.Itoa(i)
	}
	for _, headers := range [][]tar.Header{many, {{Name: "big", Size: mostBytes + 1}}} {
		if _, err := readArchive(archiveOf(t, headers...), 0); !exitcode.HasReason(err, "package_too_large") {
			t.Errorf("%d files: got %v", len(headers), err)
		}
	}
	if _, err := readArchive(archiveOf(t, many[1:]...), 0); err != nil {
		t.Errorf("at the limit: %v", err)
	}
}
