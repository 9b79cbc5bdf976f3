// Package subprocess runs a user's program that answers each line of its standard
// input with one line of its standard output. A program that dies, hangs or
// floods its output is stopped and gives [ErrBroken], so it never passes a test.
package subprocess

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

// A Program is a running program.
type Program struct {
	cmd     *exec.Cmd
	timeout time.Duration
	stdin   *queue
	output  *textfile.Scanner
	stderr  tail
	exited  chan struct{} // closed once cmd.ProcessState and stderr are final

	// Of the line that is being scanned.
	ctx         context.Context
	deadline    time.Time
	late, ended bool

	// Stop ends the program, and on Unix whatever it started.
	Stop func()
}

// ErrBroken is the cause of each error for a program that crashed, hung, or broke the protocol.
var ErrBroken = errors.New("the driver is broken")

// Start runs a command, with no shell. The program has timeout to give each
// answer, and to exit at the end. The caller must call Stop.
func Start(command []string, timeout time.Duration) (*Program, error) {
	// Not cmd.StdoutPipe, which Wait closes with the last lines unread.
	stdout, childsEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childsEnd.Close()
	cmd := exec.Command(command[0], command[1:]...)
	p := &Program{cmd: cmd, timeout: timeout, exited: make(chan struct{})}
	p.output = textfile.NewScanner("stdout", awaitedReader{p, stdout})
	cmd.Stdout, cmd.Stderr = childsEnd, &p.stderr
	cmd.WaitDelay = time.Second // for a grandchild that keeps stderr open
	inOwnGroup(cmd)
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stdout.Close()
		return nil, fmt.Errorf("cannot start the driver %q: %s", command[0], whyNotStarted(command[0], err))
	}
	p.stdin = newQueue(stdin, p.exited)
	kill := sync.OnceFunc(func() { killGroup(cmd.Process) })
	go func() {
		_ = cmd.Wait() // cmd.ProcessState says how it ended
		kill()         // what it left behind would keep stdout open
		close(p.exited)
	}()
	p.Stop = sync.OnceFunc(func() {
		kill()
		<-p.exited
		stdout.Close()
	})
	return p, nil
}

func whyNotStarted(program string, err error) string {
	_, statErr := os.Stat(program)
	missing := errors.Is(err, exec.ErrNotFound) || errors.Is(err, exec.ErrDot) || errors.Is(err, fs.ErrNotExist)
	switch {
	case missing && statErr == nil && !strings.ContainsAny(program, `/\`):
		return fmt.Sprintf("it is not on PATH; for the file in this folder, write .%c%s", os.PathSeparator, program)
	case missing && statErr == nil:
		return "the interpreter on its first line does not exist, or that line ends in CRLF"
	case missing && strings.Contains(program, " "):
		return "no such program; give a program and its arguments as separate words, without quotes round them all"
	case missing:
		return "no such program"
	case errors.Is(err, fs.ErrPermission):
		return "it is not executable"
	}
	return err.Error()
}

// Send queues the line that write appends. It never waits, so the caller must bound how many are unanswered.
func (p *Program) Send(write func([]byte) []byte) { p.stdin.writeLine(write(p.stdin.gathered)) }

// Next returns the next line that is not blank, which is valid until the next call. An error
// quotes request, which gives the line that was to be answered.
func (p *Program) Next(ctx context.Context, request func() []byte) ([]byte, error) {
	answered, inTime := p.scan(ctx)
	switch {
	case !inTime:
		return nil, p.fail(request(), "", "gave no answer within %s; it must end each answer with a newline and flush its output (or raise --call-timeout)", p.timeout)
	case answered:
		return p.output.Bytes(), nil
	case p.output.Err() != nil:
		return nil, p.fail(request(), "", "printed something that is no answer: %v", p.output.Err())
	}
	p.ended = true
	return nil, p.fail(request(), "", "ended without an answer (%s)", p.cmd.ProcessState)
}

// Unanswering reports whether the program has ended or hung while it owed an answer.
func (p *Program) Unanswering() bool { return p.ended || p.late }

// Ask is Send and then Next.
func (p *Program) Ask(ctx context.Context, request []byte) ([]byte, error) {
	p.Send(func(line []byte) []byte { return append(line, request...) })
	return p.Next(ctx, func() []byte { return request })
}

// Reject stops the program because its latest line is no answer to request, and
// returns the error that says so.
func (p *Program) Reject(request []byte, why string) error {
	return p.fail(request, p.output.Text(), "printed a line that is no answer: %s", why)
}

// Finish closes the program's input. A program that then prints more, fails or
// stays has a fault that a pass would hide, such as a leak that a sanitizer found.
func (p *Program) Finish(ctx context.Context) error {
	p.stdin.close()
	more, inTime := p.scan(ctx)
	switch {
	case !inTime:
		return p.fail(nil, "", "did not exit within %s of the end of its input", p.timeout)
	case more || p.output.Err() != nil:
		return p.fail(nil, p.output.Text(), "printed more lines than it was asked for; logs belong on stderr")
	case !p.cmd.ProcessState.Success():
		return p.fail(nil, "", "answered every call and then failed (%s)", p.cmd.ProcessState)
	}
	return nil
}

// scan reads up to the next line that is not blank. At the end of the output it waits
// for the program to exit.
func (p *Program) scan(ctx context.Context) (gotLine, inTime bool) {
	p.ctx, p.deadline = ctx, time.Time{}
	for !gotLine && p.output.Scan() {
		gotLine = len(bytes.TrimSpace(p.output.Bytes())) > 0
	}
	if !gotLine && p.output.Err() == nil {
		p.await(func() { <-p.exited })
	}
	return gotLine, !p.late
}

// await calls wait. If the line that is being scanned takes too long it stops the program,
// which ends the wait. A line that is already in the buffer thus costs no timer.
func (p *Program) await(wait func()) {
	if p.deadline.IsZero() {
		p.deadline = time.Now().Add(p.timeout)
	}
	ctx, cancel := context.WithDeadline(p.ctx, p.deadline)
	defer cancel()
	cancelStop := context.AfterFunc(ctx, p.Stop)
	p.stdin.flush()
	wait()
	p.late = !cancelStop() || p.late
}

type awaitedReader struct {
	program *Program
	io.Reader
}

func (r awaitedReader) Read(data []byte) (n int, err error) {
	r.program.await(func() { n, err = r.Reader.Read(data) })
	return n, err
}

// fail stops the program, and describes its problem with what it was asked and what it printed, if anything.
func (p *Program) fail(request []byte, printed, problem string, args ...any) error {
	p.Stop()
	text := "the driver " + fmt.Sprintf(problem, args...)
	if request != nil {
		text += "\n  it was asked: " + string(request)
	}
	if printed != "" {
		text += "\n  it printed:   " + escape.Cut(printed, 400)
	}
	if stderr := p.stderr.String(); stderr != "" {
		text += "\n  the end of its stderr:" + strings.ReplaceAll("\n"+stderr, "\n", "\n    ")
	}
	return escape.Reword(ErrBroken, text)
}

// A tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(data []byte) (int, error) {
	const mostBytes = 2048
	t.kept = append(t.kept, data...)
	t.kept = t.kept[:copy(t.kept, t.kept[max(0, len(t.kept)-mostBytes):])]
	return len(data), nil
}

func (t *tail) String() string {
	const mostLines = 15
	text := strings.ReplaceAll(strings.ToValidUTF8(string(t.kept), "\ufffd"), "\r\n", "\n")
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
}
