package textfile

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

// Error is a fault at a place in a user's file.
type Error struct {
	File    string
	Line    int // from 1; 0 if the fault is in no one line
	Column  int // in characters, from 1; 0 if the fault is in the line as a whole
	Message string
	Err     error // the cause, if the system reported one
}

// Error returns "file:line:column: message", without the parts that are unknown.
func (e *Error) Error() string {
	switch {
	case e.Line > 0 && e.Column > 0:
		return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
	case e.Line > 0:
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
	case e.File != "":
		return e.File + ": " + e.Message
	}
	return e.Message
}

// Unwrap lets errors.Is find a cause such as fs.ErrNotExist.
func (e *Error) Unwrap() error { return e.Err }

// Position returns the line and column of a byte offset in text, both from 1.
func Position(text string, offset int) (line, column int) {
	before := text[:min(max(offset, 0), len(text))]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[lineStart:]) + 1
}

// Errorf returns an error at a place, with an abridged message.
func Errorf(file string, line, column int, format string, args ...any) *Error {
	return &Error{File: file, Line: line, Column: column, Message: escape.Abridge(fmt.Sprintf(format, args...))}
}
