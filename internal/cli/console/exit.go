// Package console is the plumbing that all commands share, so that a flag, an
// exit code or a report means the same in each.
package console

import (
	"errors"
	"fmt"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/invariants"
)

// A Code is a command's exit code.
type Code int

// The exit codes.
const (
	OK        Code = 0
	Failed    Code = 1 // violated, refused or mismatched
	BadInput  Code = 2 // bad usage or input, or an output that cannot be written
	Undecided Code = 3
	Broken    Code = 4 // the model itself failed
)

// And returns the code of a run to which both c and d apply.
func (c Code) And(d Code) Code {
	for _, worst := range [...]Code{Broken, BadInput, Failed, Undecided} {
		if c == worst || d == worst {
			return worst
		}
	}
	return OK
}

type exitError struct {
	code Code
	err  error // nil if the command has said all that there is to say
}

func (e *exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit code %d", e.code)
	}
	return e.err.Error()
}

func (e *exitError) Unwrap() error { return e.err }

// Exit returns what a command returns to end with code and no message.
func Exit(code Code) error {
	if code == OK {
		return nil
	}
	return &exitError{code: code}
}

// Fail returns what a command returns to print err and end with code. Any other
// error is printed and ends the command with [BadInput].
func Fail(code Code, err error) error { return &exitError{code, err} }

// CodeFor returns the exit code of a verdict.
func CodeFor(v invariants.Verdict) Code {
	switch {
	case v.Passed():
		return OK
	case v == invariants.Violated:
		return Failed
	case v == invariants.Undecided:
		return Undecided
	}
	return Broken
}

// ExitFor is [Exit] for a verdict.
func ExitFor(v invariants.Verdict) error { return Exit(CodeFor(v)) }

// Outcome takes apart what a command returned, which may join several errors:
// the code to end with, and the errors to print.
func Outcome(err error) (Code, []error) {
	if err == nil {
		return OK, nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok && isJoin(err, joined.Unwrap()) {
		code, problems := OK, []error(nil)
		for _, part := range joined.Unwrap() {
			partCode, partProblems := Outcome(part)
			code, problems = code.And(partCode), append(problems, partProblems...)
		}
		return code, problems
	}
	exit, ok := errors.AsType[*exitError](err)
	switch {
	case !ok:
		return BadInput, []error{err}
	case exit.err == nil:
		return exit.code, nil
	}
	return exit.code, []error{err}
}

// Tone returns the colour of a result that ends with c.
func (c Code) Tone() style.Tone {
	switch c {
	case OK:
		return style.Good
	case Undecided:
		return style.Warn
	}
	return style.Bad
}

// isJoin tells what errors.Join makes from a message that wraps several errors.
func isJoin(err error, parts []error) bool { return err.Error() == errors.Join(parts...).Error() }
