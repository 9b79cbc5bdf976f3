package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"
)

type file struct {
	name string // with slashes
	mode fs.FileMode
	data []byte
}

// pack returns b's archive, which holds one folder. Every file has the commit's
// time and no owner, so the same commit and Go release give the same bytes.
func (b *binary) pack(manual []file) (file, error) {
	folder := strings.Join([]string{program, b.version, b.system, b.arch}, "_")
	files := append([]file{b.program, b.notices}, manual...)
	for i := range files {
		files[i].name = folder + "/" + files[i].name
	}
	suffix, write := ".tar.gz", writeTar
	if b.system == "windows" {
		suffix, write = ".zip", writeZip
	}
	var out bytes.Buffer
	err := write(&out, files, b.time)
	return file{name: folder + suffix, data: out.Bytes()}, err
}

func writeTar(w io.Writer, files []file, modified time.Time) error {
	packed := gzip.NewWriter(w)
	archive := tar.NewWriter(packed)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: modified}); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), packed.Close())
}

func writeZip(w io.Writer, files []file, modified time.Time) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: modified}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
