// Package textfile reads text files as people and their tools save them.
//
// It accepts UTF-8 with or without a byte order mark, UTF-16 with one,
// and LF, CRLF or CR line ends. What it hands on is always valid
// UTF-8 with no mark and only LF, so parsers and checksums see one form.
// Every error is an *Error.
package textfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

const (
	// MaxSize is the most bytes that Read and Decode accept. A Scanner has no such limit.
	MaxSize = 64 << 20
	// MaxLine is the most bytes in one line of a Scanner.
	MaxLine = 1 << 20
)

// Read returns the text of a file of at most MaxSize bytes.
func Read(path string) (string, error) { return ReadAtMost(path, MaxSize) }

// ReadAtMost is Read for a kind of file with a limit of its own.
func ReadAtMost(path string, limit int) (string, error) {
	file, err := open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return "", systemError(path, err)
	}
	return decode(path, data, limit)
}

// Decode returns the text of a file's bytes. Errors call it name.
func Decode(name string, data []byte) (string, error) { return decode(name, data, MaxSize) }

func decode(name string, data []byte, limit int) (string, error) {
	if len(data) > limit {
		return "", &Error{File: name, Message: "the file is larger than the limit of " + style.Size(int64(limit))}
	}
	var text strings.Builder
	text.Grow(len(data))
	// A whole file may be one line, and UTF-16 grows by at most half as UTF-8.
	lines := newScanner(name, bytes.NewReader(data), 2*len(data)+1)
	for lines.Scan() {
		text.Write(lines.Bytes())
		if lines.Terminated() {
			text.WriteByte('\n')
		}
	}
	if err := lines.Err(); err != nil {
		return "", err
	}
	return text.String(), nil
}

// open opens a file, with errors that say what is wrong with the path.
func open(path string) (*os.File, error) {
	if path == "" {
		return nil, &Error{Message: "the file name is empty", Err: fs.ErrNotExist}
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &Error{File: path, Message: "no such file" + similarFile(path), Err: err}
	}
	if err != nil {
		return nil, systemError(path, err)
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		file.Close()
		return nil, &Error{File: path, Message: "this is a folder, not a file"}
	}
	return file, nil
}

func systemError(name string, err error) *Error {
	cause := err
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		cause = inPath.Err
	}
	return &Error{File: name, Message: "cannot read it: " + cause.Error(), Err: err}
}

// similarFile names a neighbour that differs from a missing file by a slip of
// the keys, by letter case, or by an extension that the desktop hides.
func similarFile(path string) string {
	folder, name := filepath.Split(path)
	name = strings.ToLower(name)
	entries, _ := os.ReadDir(filepath.Clean(folder)) // without a listing there is just no hint
	for _, entry := range entries {
		other := strings.ToLower(entry.Name())
		near := strings.TrimSuffix(other, filepath.Ext(other)) == name ||
			levenshtein.ComputeDistance(other, name) <= min(2, len(name)/5)
		if near && !entry.IsDir() && folder+entry.Name() != path {
			return fmt.Sprintf("; did you mean %q?", folder+entry.Name())
		}
	}
	return ""
}

// OpenLines returns a Scanner over the file at path, or over stdin for "-", and a
// function that closes it. The Scanner fails when ctx ends, even while its source,
// a terminal or a pipe, has nothing to give.
func OpenLines(ctx context.Context, path string, stdin io.Reader) (_ *Scanner, closeFile func(), err error) {
	name, source := "stdin", io.NopCloser(stdin)
	if path != "-" {
		name = path
		if source, err = open(path); err != nil {
			return nil, nil, err
		}
	}
	r, w := io.Pipe()
	go func() {
		_, err := io.Copy(w, source)
		w.CloseWithError(err)
	}()
	release := context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	// Each read of the pipe switches goroutines, so it takes all that was written.
	return NewScanner(name, bufio.NewReaderSize(r, 32<<10)), func() {
		release()
		r.Close()
		source.Close()
	}, nil
}
