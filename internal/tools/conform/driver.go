package conform

import (
	"context"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/tools/subprocess"
)

// Implementation answers calls as they are made. A *Driver is one.
type Implementation interface {
	// Answer returns a call's outputs. Its error may be [NotOffered].
	Answer(ctx context.Context, r *Rule, c Call) ([]Value, error)
	// Finish says that there are no more calls.
	Finish(ctx context.Context) error
}

// NotOffered is the name of a rule that an implementation says it does not have.
type NotOffered string

func (n NotOffered) Error() string { return "the driver does not offer " + string(n) }

// Driver is an [Implementation] that is a running program.
type Driver struct {
	*subprocess.Program
	offered map[*Rule]bool
}

// StartDriver is [subprocess.Start] for a program that answers calls.
func StartDriver(command []string, timeout time.Duration) (*Driver, error) {
	p, err := subprocess.Start(command, timeout)
	if err != nil {
		return nil, err
	}
	return &Driver{p, map[*Rule]bool{}}, nil
}

// Answer puts a call to the program. Only "out" is needed of its answer, but
// whatever that repeats of the call must be the call.
func (d *Driver) Answer(ctx context.Context, r *Rule, c Call) (out []Value, err error) {
	request, op := c.JSON(r), r.Op(c.Op)
	text, err := d.Ask(ctx, request)
	if err != nil {
		return nil, err
	}
	l := parseLine(text, `an answer is one JSON object with "out", and logs belong on stderr`)
	if !absentOrIs(l.rule, r.Name) || !absentOrIs(l.op, c.Op) {
		l.Failf(l.Whole, "it names another rule or op than the call")
	}
	if l.in.Present() {
		if in := l.values(l.in, "input", op.In); !r.agrees(c.In, in) {
			l.Failf(l.in, "it repeats other inputs than those of the call")
		}
	}
	switch {
	case !l.unsupported.Present() || l.unsupported.StartsWith('f'):
		out, d.offered[r] = l.values(l.out, "output", op.Out), true
	case !l.unsupported.StartsWith('t') || l.out.Present():
		l.Failf(l.Whole, `"unsupported" must be true, and come without "out"`)
	case d.offered[r]:
		l.Failf(l.Whole, "it has answered calls of %s before, and a rule is offered whole or not at all", r.Name)
	default:
		err = NotOffered(r.Name)
	}
	if l.Fault != nil {
		return nil, d.Reject(request, l.Fault.Message)
	}
	return out, err
}

func absentOrIs(v jsonfile.Value, name string) bool {
	return !v.Present() || v.StartsWith('"') && string(v.Unquoted()) == name
}
