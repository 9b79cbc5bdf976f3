package conform

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
)

// Driver is a running program that answers calls: one line on its standard
// output for each line on its standard input.
type Driver struct {
	process *process
	output  *textfile.Scanner
	timeout time.Duration
	offered map[*rule]bool
}

// DriverError says that a driver crashed, hung, or broke the protocol.
type DriverError struct {
	Problem string
	Request string // the call that it was answering, if any
	Printed string // the line that was no answer, if any
	Stderr  string // the end of its standard error
}

func (e *DriverError) Error() string {
	text := "the driver " + e.Problem
	if e.Request != "" {
		text += "\n  it was asked: " + e.Request
	}
	if e.Printed != "" {
		text += "\n  it printed:   " + escape.Cut(e.Printed, 400)
	}
	if e.Stderr != "" {
		text += "\n  the end of its stderr:\n" + indent(e.Stderr, "    ")
	}
	return text
}

// StartDriver runs a command, with no shell. The driver has timeout to answer
// each call, and to exit at the end. The caller must call Stop.
func StartDriver(command []string, timeout time.Duration) (*Driver, error) {
	p, err := startProcess(command)
	if err != nil {
		return nil, err
	}
	return &Driver{process: p, output: textfile.NewScanner("stdout", p.stdout), timeout: timeout, offered: map[*rule]bool{}}, nil
}

// Stop ends the driver, and on Unix whatever it started.
func (d *Driver) Stop() { d.process.stop() }

func (d *Driver) answer(ctx context.Context, r *rule, c call) ([]value, error) {
	request := c.json(r)
	answered := false
	inTime := d.within(ctx, func() {
		// A driver that has gone cannot be written to. Its output and exit status then say why.
		_, _ = d.process.stdin.Write(append(request, '\n'))
		if answered = d.nextLine(); !answered && d.output.Err() == nil {
			<-d.process.exited
		}
	})
	e := &DriverError{Request: string(request)}
	switch {
	case !inTime:
		e.Problem = fmt.Sprintf("gave no answer within %s; it must end each answer with a newline and flush its output (or raise --call-timeout)", d.timeout)
	case !answered && d.output.Err() != nil:
		e.Problem = "printed something that is no answer: " + d.output.Err().Error()
	case !answered:
		e.Problem = fmt.Sprintf("ended without an answer (%s)", d.process.status())
	default:
		out, f := d.parse(r, c)
		if f == nil && out == nil {
			return nil, notOffered(r.name)
		}
		if f == nil {
			d.offered[r] = true
			return out, nil
		}
		e.Problem, e.Printed = "printed a line that is no answer: "+f.Message, d.output.Text()
	}
	return nil, d.fail(e)
}

// finish closes the driver's input. A driver that then prints more, fails or
// stays has a fault that a pass would hide, such as a leak that a sanitizer found.
func (d *Driver) finish(ctx context.Context) error {
	more := false
	inTime := d.within(ctx, func() {
		d.process.stdin.Close()
		if more = d.nextLine() || d.output.Err() != nil; !more {
			<-d.process.exited
		}
	})
	switch {
	case !inTime:
		return d.fail(&DriverError{Problem: fmt.Sprintf("did not exit within %s of the end of its input", d.timeout)})
	case more:
		return d.fail(&DriverError{Problem: "printed more lines than it was asked for; logs belong on stderr", Printed: d.output.Text()})
	case d.process.err != nil:
		return d.fail(&DriverError{Problem: fmt.Sprintf("answered every call and then failed (%s)", d.process.status())})
	}
	return nil
}

// within runs an exchange with the driver and reports whether it ended in time.
// If not, it stops the driver, which also ends the exchange.
func (d *Driver) within(ctx context.Context, exchange func()) bool {
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	spare := context.AfterFunc(ctx, d.Stop)
	exchange()
	return spare()
}

func (d *Driver) nextLine() bool {
	for d.output.Scan() {
		if len(bytes.TrimSpace(d.output.Bytes())) > 0 {
			return true
		}
	}
	return false
}

func (d *Driver) fail(e *DriverError) error {
	d.Stop()
	e.Stderr = d.process.stderr.String()
	return e
}

// parse reads the current line as the answer to c. Only "out" is needed, but
// whatever the line repeats of the call must be the call. With neither outputs
// nor a fault, the rule is not offered.
func (d *Driver) parse(r *rule, c call) ([]value, *jsonfile.Fault) {
	e, f := openEnvelope(d.output.Bytes())
	if f != nil {
		if f.Message == notACall {
			f.Message = `an answer is one JSON object with "out", and logs belong on stderr`
		}
		return nil, f
	}
	if f := e.echoes(r, c); f != nil {
		return nil, f
	}
	switch {
	case !e.unsupported.Present() || e.unsupported.StartsWith('f'):
		return e.values(e.out, "output", r.op(c.op).out)
	case !e.unsupported.StartsWith('t') || e.out.Present():
		return nil, e.whole.Faultf(`"unsupported" must be true, and come without "out"`)
	case d.offered[r]:
		return nil, e.whole.Faultf("it has answered calls of %s before, and a rule is offered whole or not at all", r.name)
	}
	return nil, nil
}

func (e envelope) echoes(r *rule, c call) *jsonfile.Fault {
	names := func(p jsonfile.Value, want string) bool {
		return !p.Present() || p.StartsWith('"') && string(p.Unquoted()) == want
	}
	if !names(e.rule, r.name) || !names(e.op, c.op) {
		return e.whole.Faultf("it names another rule or op than the call")
	}
	if !e.in.Present() {
		return nil
	}
	in, f := e.values(e.in, "input", r.op(c.op).in)
	if f == nil && !r.agrees(c.in, in) {
		return e.in.Faultf("it repeats other inputs than those of the call")
	}
	return f
}
