// Package subprocess runs a user's program that answers each line of its standard
// input with one line of its standard output. A program that dies, hangs or
// floods its output is stopped and gives an [*Error], so it never passes a test.
package subprocess

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

// A Program is a running program.
type Program struct {
	child   *child
	output  *textfile.Scanner
	timeout time.Duration
}

// An Error says that a program crashed, hung, or broke the protocol.
type Error struct {
	Problem string
	Request string // what it was answering, if anything
	Printed string // the line that was no answer, if any
	Stderr  string // the end of its standard error
}

func (e *Error) Error() string {
	text := "the driver " + e.Problem
	if e.Request != "" {
		text += "\n  it was asked: " + e.Request
	}
	if e.Printed != "" {
		text += "\n  it printed:   " + escape.Cut(e.Printed, 400)
	}
	if e.Stderr != "" {
		text += "\n  the end of its stderr:" + strings.ReplaceAll("\n"+e.Stderr, "\n", "\n    ")
	}
	return text
}

// Start runs a command, with no shell. The program has timeout to give each
// answer, and to exit at the end. The caller must call Stop.
func Start(command []string, timeout time.Duration) (*Program, error) {
	c, err := startChild(command)
	if err != nil {
		return nil, err
	}
	return &Program{c, textfile.NewScanner("stdout", c.stdout), timeout}, nil
}

// Stop ends the program, and on Unix whatever it started.
func (p *Program) Stop() { p.child.stop() }

// Ask sends one line and returns the next that is not blank, which is valid
// until the next call.
func (p *Program) Ask(ctx context.Context, request []byte) ([]byte, error) {
	answered := false
	inTime := p.within(ctx, func() {
		// A program that has gone cannot be written to. Its output and exit status then say why.
		_, _ = p.child.stdin.Write(append(request, '\n'))
		answered = p.receive()
	})
	var problem string
	switch {
	case !inTime:
		problem = fmt.Sprintf("gave no answer within %s; it must end each answer with a newline and flush its output (or raise --call-timeout)", p.timeout)
	case answered:
		return p.output.Bytes(), nil
	case p.output.Err() != nil:
		problem = "printed something that is no answer: " + p.output.Err().Error()
	default:
		problem = fmt.Sprintf("ended without an answer (%s)", p.child.status())
	}
	return nil, p.fail(&Error{Problem: problem, Request: string(request)})
}

// Reject stops the program because its latest line is no answer to request, and
// returns the error that says so.
func (p *Program) Reject(request []byte, why string) error {
	return p.fail(&Error{Problem: "printed a line that is no answer: " + why, Request: string(request), Printed: p.output.Text()})
}

// Finish closes the program's input. A program that then prints more, fails or
// stays has a fault that a pass would hide, such as a leak that a sanitizer found.
func (p *Program) Finish(ctx context.Context) error {
	more := false
	inTime := p.within(ctx, func() {
		p.child.stdin.Close()
		more = p.receive()
	})
	switch {
	case !inTime:
		return p.fail(&Error{Problem: fmt.Sprintf("did not exit within %s of the end of its input", p.timeout)})
	case more || p.output.Err() != nil:
		return p.fail(&Error{Problem: "printed more lines than it was asked for; logs belong on stderr", Printed: p.output.Text()})
	case p.child.err != nil:
		return p.fail(&Error{Problem: fmt.Sprintf("answered every call and then failed (%s)", p.child.status())})
	}
	return nil
}

// within runs an exchange with the program and reports whether it ended in time.
// If not, it stops the program, which also ends the exchange.
func (p *Program) within(ctx context.Context, exchange func()) bool {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	cancelStop := context.AfterFunc(ctx, p.Stop)
	exchange()
	return cancelStop()
}

// receive reads up to the next line that is not blank, and reports whether there
// is one. At the end of the output it waits for the program to exit.
func (p *Program) receive() bool {
	for p.output.Scan() {
		if len(bytes.TrimSpace(p.output.Bytes())) > 0 {
			return true
		}
	}
	if p.output.Err() == nil {
		<-p.child.exited
	}
	return false
}

func (p *Program) fail(e *Error) error {
	p.Stop()
	e.Stderr = p.child.stderr.String()
	return e
}
