package conform

import (
	"bytes"
	"context"
	"io"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
)

const (
	// mostMismatches is how many mismatches of one rule a report describes.
	mostMismatches = 3
	// mostRecent is how many calls before a mismatch are kept, besides "new".
	mostRecent = 50
)

// CheckFiles compares the recorded calls in some files with the rules, in
// constant memory. The path "-" is stdin. With a driver, each recorded call is
// put to the driver instead, and recorded answers are not used.
//
// The report is valid even with an error, and holds what was found before it.
func (s Suite) CheckFiles(ctx context.Context, paths []string, stdin io.Reader, driver Implementation) (*Report, error) {
	report := s.newReport("no calls")
	for _, path := range paths {
		file := fileCheck{suite: s, driver: driver, report: report, instances: map[*Rule]*instance{}}
		if err := file.check(ctx, path, stdin); err != nil {
			return report.finish(ctx, err)
		}
	}
	return report.finish(ctx, finishDriver(ctx, driver))
}

// fileCheck is the check of one file. No state passes from one file to the next.
type fileCheck struct {
	suite     Suite
	driver    Implementation // nil: use the recorded answers
	report    *Report
	name      string
	instances map[*Rule]*instance
}

func (c *fileCheck) check(ctx context.Context, path string, stdin io.Reader) error {
	lines, closeFile, err := textfile.OpenLines(ctx, path, stdin)
	if err != nil {
		return err
	}
	defer closeFile()
	c.name = lines.Name()
	var repeats duplicateLines
	_, before := c.report.Totals()
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		r, next, f := c.parse(lines.Bytes())
		if f != nil {
			return lines.Errorf(jsonline.Column(lines.Bytes(), f), "%s", f.Message)
		}
		next.line = lines.Line()
		repeats.add(lines.Bytes())
		if err := c.compare(ctx, r, next); err != nil {
			return err
		}
	}
	_, after := c.report.Totals()
	switch {
	case lines.Err() != nil:
		return lines.Err()
	case len(c.instances) == 0:
		return &textfile.Error{File: c.name, Message: "there are no calls in it, so nothing was checked"}
	case after > before && repeats.throughout():
		return &textfile.Error{File: c.name, Message: "every line comes twice, as when two outputs are merged, and a call that is repeated changes a rule's state again; keep one of each"}
	}
	return nil
}

// duplicateLines notes whether every second line repeats the one before. Any one call
// may well be made twice, so nothing less shows that the lines were doubled.
type duplicateLines struct {
	lines    int
	previous []byte
	broken   bool
	varied   bool // not all the lines are the same
}

func (d *duplicateLines) add(line []byte) {
	if d.broken {
		return
	}
	differs := d.lines > 0 && !bytes.Equal(line, d.previous)
	d.broken = differs && d.lines%2 == 1
	d.varied = d.varied || differs
	d.lines++
	d.previous = append(d.previous[:0], line...)
}

func (d *duplicateLines) throughout() bool { return !d.broken && d.varied && d.lines%2 == 0 }

func (c *fileCheck) parse(line []byte) (*Rule, Call, *jsonfile.Fault) {
	e, f := openEnvelope(line)
	if f != nil {
		return nil, Call{}, f
	}
	r, next, f := e.request(c.suite)
	switch {
	case f != nil:
	case e.unsupported.Present():
		f = e.unsupported.Faultf(`"unsupported" is for a driver's answer, not for a recorded call`)
	case r.stateful() && next.Op != New && c.instances[r] == nil:
		f = e.op.Faultf(`%s keeps state from call to call, so its first call in a file must be "new"`, r.Name)
	case c.driver == nil:
		next.Out, f = e.outputs(r.Op(next.Op))
	}
	return r, next, f
}

func (c *fileCheck) compare(ctx context.Context, r *Rule, next Call) error {
	t, result := c.instances[r], c.report.result(r)
	if t == nil {
		t = &instance{reference: r.Start()}
		c.instances[r] = t
	}
	if next.Op == New || !r.stateful() {
		t.calls, t.diverged = 0, false
	}
	if c.driver != nil {
		var err error
		if next.Out, err = c.driver.Answer(ctx, r, next); err != nil {
			return &textfile.Error{File: c.name, Line: next.line, Message: err.Error(), Err: err}
		}
	}
	t.remember(next)
	result.Calls++
	want := t.reference(next.Op, next.In)
	if r.agrees(want, next.Out) {
		t.diverged = false
		return nil
	}
	// One wrong state spoils the answers after it, which would only repeat this mismatch.
	if !t.diverged && result.described < mostMismatches {
		m := newMismatch(r, t.history(), want)
		m.File, m.Omitted = c.name, t.calls-int64(len(m.Calls))
		c.report.Mismatches = append(c.report.Mismatches, m)
		result.described++
	}
	result.Mismatches++
	t.diverged = true
	return nil
}

// An instance follows one rule through a file, in which rules may alternate.
type instance struct {
	reference Reference
	diverged  bool  // the latest call did not match
	calls     int64 // since the instance began
	first     Call
	recent    [mostRecent]Call // call i is at i % mostRecent
}

func (t *instance) remember(c Call) {
	if t.calls == 0 {
		t.first = c
	}
	t.recent[t.calls%mostRecent] = c
	t.calls++
}

func (t *instance) history() []Call {
	calls := []Call{t.first}
	for i := max(1, t.calls-mostRecent); i < t.calls; i++ {
		calls = append(calls, t.recent[i%mostRecent])
	}
	return calls
}
