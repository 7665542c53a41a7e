package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"time"
)

// packedAt dates every entry, so that the same files give the same bytes.
var packedAt = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// pack lists no folders, so unpacking into a prefix leaves the modes of its folders alone.
func pack(t target, files []file) ([]byte, error) {
	write := writeTarGz
	if t.isWindows() {
		write = writeZip
	}
	var archive bytes.Buffer
	err := write(&archive, t.folder()+"/", files)
	return archive.Bytes(), err
}

func writeTarGz(out io.Writer, folder string, files []file) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: folder + f.path, Mode: int64(f.mode), Size: int64(len(f.content)), ModTime: packedAt}); err != nil {
			return err
		}
		if _, err := archive.Write(f.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(out io.Writer, folder string, files []file) error {
	archive := zip.NewWriter(out)
	for _, f := range files {
		header := &zip.FileHeader{Name: folder + f.path, Method: zip.Deflate, Modified: packedAt}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.content); err != nil {
			return err
		}
	}
	return archive.Close()
}
