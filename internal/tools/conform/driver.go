package conform

import (
	"context"
	"time"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/tools/subprocess"
)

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

// Answer puts a call to the program.
func (d *Driver) Answer(ctx context.Context, r *Rule, c Call) ([]Value, error) {
	request := c.JSON(r)
	line, err := d.Ask(ctx, request)
	if err != nil {
		return nil, err
	}
	out, fault := d.parse(line, r, c)
	switch {
	case fault != nil:
		return nil, d.Reject(request, fault.Message)
	case out == nil:
		return nil, NotOffered(r.Name)
	}
	d.offered[r] = true
	return out, nil
}

// parse reads a line as the answer to c. Only "out" is needed, but
// whatever the line repeats of the call must be the call. With neither outputs
// nor a fault, the rule is not offered.
func (d *Driver) parse(line []byte, r *Rule, c Call) ([]Value, *jsonfile.Fault) {
	e, f := openEnvelope(line)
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
		return e.outputs(r.Op(c.Op))
	case !e.unsupported.StartsWith('t') || e.out.Present():
		return nil, e.whole.Faultf(`"unsupported" must be true, and come without "out"`)
	case d.offered[r]:
		return nil, e.whole.Faultf("it has answered calls of %s before, and a rule is offered whole or not at all", r.Name)
	}
	return nil, nil
}

func (e envelope) echoes(r *Rule, c Call) *jsonfile.Fault {
	names := func(p jsonfile.Value, want string) bool {
		return !p.Present() || p.StartsWith('"') && string(p.Unquoted()) == want
	}
	if !names(e.rule, r.Name) || !names(e.op, c.Op) {
		return e.whole.Faultf("it names another rule or op than the call")
	}
	if !e.in.Present() {
		return nil
	}
	in, f := e.inputs(r.Op(c.Op))
	if f == nil && !r.agrees(c.In, in) {
		return e.in.Faultf("it repeats other inputs than those of the call")
	}
	return f
}
