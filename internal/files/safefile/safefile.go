// Package safefile writes files whole or not at all. A full disk, a failure
// half way or a killed process never leaves part of a file under its real name,
// and never damages the file that was there.
package safefile

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

// Write makes data the content of the file at path. An existing file keeps its
// mode, and a read-only one is refused. A symbolic link stays a link, and its
// target is written. A device or a pipe, such as /dev/stdout, is written in place.
func Write(path string, data []byte) error { return save(path, data, replace) }

// WriteFunc is Write for what fill produces. If fill fails, WriteFunc writes
// nothing and returns that error.
func WriteFunc(path string, fill func(w io.Writer) error) error {
	var content bytes.Buffer
	if err := fill(&content); err != nil {
		return err
	}
	return Write(path, content.Bytes())
}

// Create is Write for a new file. If path exists, even by a race with another
// process, it changes nothing and its error is fs.ErrExist.
func Create(path string, data []byte) error { return save(path, data, create) }

// save uses write, unless path is a stream.
func save(path string, data []byte, write func(string, []byte) error) error {
	if IsStream(path) {
		write = writeStream
	}
	if err := write(path, data); err != nil {
		return escape.Reword(err, describe(path, err))
	}
	return nil
}

func replace(path string, data []byte) error {
	target, err := followLinks(path)
	if err != nil {
		return err
	}
	existing, err := replaceable(target)
	if err != nil {
		return err
	}
	temp := tempBeside(target)
	if err := writeNew(temp, data, existing); err != nil {
		return err
	}
	defer os.Remove(temp)
	// On Windows it tries again, since a virus scanner may have either file open for a moment.
	return robustio.Rename(temp, target)
}

func create(path string, data []byte) error {
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	temp := tempBeside(path)
	if err := writeNew(temp, data, nil); err != nil {
		return err
	}
	defer os.Remove(temp)
	// Unlike a rename, a link never replaces a file.
	if err := os.Link(temp, path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	return writeNew(path, data, nil) // this file system has no links
}

// replaceable returns the file at path, or nil if there is none. It fails for
// one that could not be written in place, which a rename would replace anyway.
func replaceable(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder")
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return info, file.Close()
}

// tempBeside names a hidden file in the folder of path: a rename is atomic
// only within one file system.
func tempBeside(path string) string {
	folder, _ := filepath.Split(path)
	return folder + ".draft-" + rand.Text()
}

// writeNew creates a file, with the mode of like if that is not nil, and puts
// data on the disk. It leaves nothing behind if it fails.
func writeNew(path string, data []byte, like fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = like.Mode().Perm()
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if like != nil {
		// Undo the umask. A file system without modes refuses, and has none to keep.
		_ = file.Chmod(mode)
	}
	_, err = file.Write(data)
	err = cmp.Or(err, file.Sync(), file.Close())
	if err != nil {
		os.Remove(path)
	}
	return err
}

// describe names the user's path, where the system's error would name the temporary file.
func describe(path string, err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	reason := err.Error()
	switch {
	case path == "":
		return "cannot write a file with an empty name"
	case errors.Is(err, fs.ErrExist):
		reason = "it already exists"
	case errors.Is(err, fs.ErrNotExist):
		reason = "its folder does not exist"
	}
	return fmt.Sprintf("cannot write %s: %s", path, reason)
}
