package safefile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// IsStream reports whether path is a device, a pipe or an open descriptor. A
// descriptor may lead to a regular file, which the shell has open: replacing
// that would lose everything else that is written there.
func IsStream(path string) bool {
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
	_, err = stream.Write(data)
	return cmp.Or(err, stream.Close())
}

// Same reports whether two paths lead to one file, which need not exist yet.
func Same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(first, second)
	}
	a, errA = followLinks(a)
	b, errB = followLinks(b)
	folderA, nameA := filepath.Split(a)
	folderB, nameB := filepath.Split(b)
	// These systems' usual file systems do not tell letter cases apart.
	caseless := runtime.GOOS == "windows" || runtime.GOOS == "darwin"
	if errA != nil || errB != nil || nameA != nameB && !(caseless && strings.EqualFold(nameA, nameB)) {
		return false
	}
	first, errA = os.Stat(folderA + ".")
	second, errB = os.Stat(folderB + ".")
	return errA == nil && errB == nil && os.SameFile(first, second)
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
