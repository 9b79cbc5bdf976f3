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
func CheckFiles(ctx context.Context, n Numbers, paths []string, stdin io.Reader, driver Implementation) (*Report, error) {
	report := newReport("no calls")
	for _, path := range paths {
		file := fileCheck{numbers: n, driver: driver, report: report, name: path, tracks: map[*rule]*track{}}
		if err := file.open(ctx, stdin); err != nil {
			return report.finish(ctx, err)
		}
	}
	return report.finish(ctx, finishDriver(ctx, driver))
}

// fileCheck is the check of one file. No state passes from one file to the next.
type fileCheck struct {
	numbers Numbers
	driver  Implementation // nil: use the recorded answers
	report  *Report
	name    string
	tracks  map[*rule]*track
}

func (c *fileCheck) open(ctx context.Context, stdin io.Reader) error {
	if c.name == "-" {
		c.name = "stdin"
		return c.read(ctx, stdin)
	}
	file, err := textfile.Open(c.name)
	if err != nil {
		return err
	}
	defer file.Close()
	return c.read(ctx, file)
}

func (c *fileCheck) read(ctx context.Context, source io.Reader) error {
	input, stop := textfile.Interruptible(ctx, source)
	defer stop()
	lines := textfile.NewScanner(c.name, input)
	var repeats doubling
	_, before := c.report.totals()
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
	if lines.Err() == nil && len(c.tracks) == 0 {
		return &textfile.Error{File: c.name, Message: "there are no calls in it, so nothing was checked"}
	}
	if _, after := c.report.totals(); lines.Err() == nil && after > before && repeats.throughout() {
		return &textfile.Error{File: c.name, Message: "every line comes twice, as when two outputs are merged, and a call that is repeated changes a rule's state again; keep one of each"}
	}
	return lines.Err()
}

// doubling notes whether every second line repeats the one before. Any one call
// may well be made twice, so nothing less shows that the lines were doubled.
type doubling struct {
	lines    int
	previous []byte
	broken   bool
	varied   bool // not all the lines are the same
}

func (d *doubling) add(line []byte) {
	if d.broken {
		return
	}
	differs := d.lines > 0 && !bytes.Equal(line, d.previous)
	d.broken, d.varied = differs && d.lines%2 == 1, d.varied || differs
	d.lines, d.previous = d.lines+1, append(d.previous[:0], line...)
}

func (d *doubling) throughout() bool { return !d.broken && d.varied && d.lines%2 == 0 }

func (c *fileCheck) parse(line []byte) (*rule, call, *jsonfile.Fault) {
	e, f := openEnvelope(line)
	if f != nil {
		return nil, call{}, f
	}
	r, next, f := e.request()
	switch {
	case f != nil:
	case e.unsupported.Present():
		f = e.unsupported.Faultf(`"unsupported" is for a driver's answer, not for a recorded call`)
	case r.stateful() && next.op != opNew && c.tracks[r] == nil:
		f = e.op.Faultf(`%s keeps state from call to call, so its first call in a file must be "new"`, r.name)
	case c.driver == nil:
		next.out, f = e.values(e.out, "output", r.op(next.op).out)
	}
	return r, next, f
}

func (c *fileCheck) compare(ctx context.Context, r *rule, next call) error {
	t, result := c.tracks[r], c.report.result(r)
	if t == nil {
		t = &track{reference: r.start(c.numbers)}
		c.tracks[r] = t
	}
	if next.op == opNew || !r.stateful() {
		t.calls, t.diverged = 0, false
	}
	if c.driver != nil {
		var err error
		if next.out, err = c.driver.answer(ctx, r, next); err != nil {
			return &textfile.Error{File: c.name, Line: next.line, Message: err.Error(), Err: err}
		}
	}
	t.remember(next)
	result.Calls++
	want := t.reference(next.op, next.in)
	if r.agrees(want, next.out) {
		t.diverged = false
		return nil
	}
	// One wrong state spoils the answers after it, which would only repeat the news.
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

// A track follows one rule through a file, in which rules may alternate.
type track struct {
	reference reference
	diverged  bool  // the latest call did not match
	calls     int64 // since the instance began
	first     call
	recent    [mostRecent]call // call i is at i % mostRecent
}

func (t *track) remember(c call) {
	if t.calls == 0 {
		t.first = c
	}
	t.recent[t.calls%mostRecent] = c
	t.calls++
}

func (t *track) history() []call {
	calls := []call{t.first}
	for i := max(1, t.calls-mostRecent); i < t.calls; i++ {
		calls = append(calls, t.recent[i%mostRecent])
	}
	return calls
}
