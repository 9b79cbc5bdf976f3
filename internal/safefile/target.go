package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// isStream reports whether path is a device, a pipe or an open descriptor. A
// descriptor may lead to a regular file, which the shell has open: replacing
// that would lose everything else that is written there.
func isStream(path string) bool {
	if standardStream(path) != nil || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/") {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&(fs.ModeDevice|fs.ModeNamedPipe|fs.ModeSocket) != 0
}

func standardStream(path string) *os.File {
	switch path {
	case "/dev/stdout", "/dev/fd/1":
		return os.Stdout
	case "/dev/stderr", "/dev/fd/2":
		return os.Stderr
	}
	return nil
}

func writeStream(path string, data []byte) error {
	if stream := standardStream(path); stream != nil {
		_, err := stream.Write(data)
		return err
	}
	stream, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	if _, err := stream.Write(data); err != nil {
		stream.Close()
		return err
	}
	return stream.Close()
}

// followLinks returns the file that path names, which need not exist yet.
func followLinks(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil // no link; the write reports any other trouble
		}
		if !filepath.IsAbs(target) {
			// Not filepath.Join, whose handling of ".." is wrong after a linked folder.
			folder, _ := filepath.Split(path)
			target = folder + target
		}
		path = target
	}
	return "", errors.New("its symbolic links form a loop")
}
