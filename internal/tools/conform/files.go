package conform

import (
	"bytes"
	"context"
	"io"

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
	var err error
	for i := 0; i < len(paths) && err == nil; i++ {
		file := fileCheck{suite: s, driver: driver, report: report, instances: map[*Rule]*instance{}}
		err = file.check(ctx, paths[i], stdin)
	}
	if err == nil && driver != nil {
		err = driver.Finish(ctx)
	}
	return report.finish(ctx, err)
}

// fileCheck is the check of one file. No state passes from one file to the next.
type fileCheck struct {
	suite     Suite
	driver    Implementation // nil: use the recorded answers
	report    *Report
	lines     *textfile.Scanner
	instances map[*Rule]*instance
}

func (c *fileCheck) check(ctx context.Context, path string, stdin io.Reader) error {
	lines, closeFile, err := textfile.OpenLines(ctx, path, stdin)
	if err != nil {
		return err
	}
	defer closeFile()
	c.lines = lines
	var repeats duplicateLines
	_, before := c.report.Totals()
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		repeats.add(lines.Bytes())
		if err := c.compare(ctx); err != nil {
			return err
		}
	}
	_, after := c.report.Totals()
	switch {
	case lines.Err() != nil:
		return lines.Err()
	case len(c.instances) == 0:
		return &textfile.Error{File: lines.Name(), Message: "there are no calls in it, so nothing was checked"}
	case after > before && repeats.throughout():
		return &textfile.Error{File: lines.Name(), Message: "every line comes twice, as when two outputs are merged, and a call that is repeated changes a rule's state again; keep one of each"}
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

// parse reads the line that c.lines is at.
func (c *fileCheck) parse() (*Rule, Call, error) {
	l := parseLine(c.lines.Bytes(), `this is no call: each line must be one JSON object, {"rule":...,"op":...,"in":{...},"out":{...}}`)
	if !l.rule.Present() || !l.op.Present() {
		l.Failf(l.Whole, `a call needs both "rule" and "op"`)
	}
	r := c.suite.Rules[l.Find(l.rule, "rule", c.suite.Names)]
	op := &r.Ops[l.Find(l.op, "op", r.opNames)]
	next := Call{Op: op.Name, In: l.values(l.in, "input", op.In), line: c.lines.Line()}
	switch {
	case l.unsupported.Present():
		l.Failf(l.unsupported, `"unsupported" is for a driver's answer, not for a recorded call`)
	case r.stateful() && op.Name != New && c.instances[r] == nil:
		l.Failf(l.op, `%s keeps state from call to call, so its first call in a file must be "new"`, r.Name)
	case c.driver == nil:
		next.Out = l.values(l.out, "output", op.Out)
	}
	if l.Fault != nil {
		return nil, next, c.lines.ErrorAt(l.Fault.Offset, l.Fault.Message)
	}
	return r, next, nil
}

// compare checks the line that c.lines is at.
func (c *fileCheck) compare(ctx context.Context) error {
	r, next, err := c.parse()
	if err != nil {
		return err
	}
	if c.driver != nil {
		if next.Out, err = c.driver.Answer(ctx, r, next); err != nil {
			return &textfile.Error{File: c.lines.Name(), Line: next.line, Message: err.Error(), Err: err}
		}
	}
	if next.Op == New || !r.stateful() {
		c.instances[r] = &instance{first: next}
	} else {
		c.instances[r].remember(next)
	}
	t, result := c.instances[r], c.report.result(r)
	want := r.Answer(next)
	matches := r.agrees(want, next.Out)
	// One wrong state spoils the answers after it, which would only repeat this mismatch.
	if !matches && !t.diverged && result.described < mostMismatches {
		m := newMismatch(r, append([]Call{t.first}, t.recent...), want)
		m.File, m.Omitted = c.lines.Name(), t.omitted
		c.report.Mismatches = append(c.report.Mismatches, m)
		result.described++
	}
	if !matches {
		result.Mismatches++
	}
	result.Calls++
	t.diverged = !matches
	return nil
}

// An instance follows one rule through a file, in which rules may alternate.
type instance struct {
	first    Call
	omitted  int64 // calls between the first and the recent ones
	recent   []Call
	diverged bool // the latest call did not match
}

func (t *instance) remember(c Call) {
	t.recent = append(t.recent, c)
	if len(t.recent) > mostRecent {
		t.recent = t.recent[1:]
		t.omitted++
	}
}
