package audit

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// A reader cuts a log into sessions, and joins each return to its call.
type reader[D any] struct {
	finder
	ctx        context.Context
	report     *Report
	subject    *Subject[D]
	keys       []string         // recordKeys, then the subject's fields
	parts      []jsonfile.Value // by key
	notARecord string           // the message for a record that is no JSON object
	maxMemory  int64

	lines *textfile.Scanner
	line  jsonline.Line // the latest record
	// cut is a record that ends too soon. It is a crash's doing only if the session ends there too.
	cut *textfile.Error

	current *Session[D]
	checker Checker[D]        // of current, or before any session a spare one
	timed   bool              // its records have "at"
	open    map[pairing]int   // the calls that have not returned
	threads map[string]string // one copy of each name
}

// A pairing is what a call and its return have in common: their id, or without
// one their thread and name.
type pairing struct {
	id, thread string
	call       int
}

func newReader[D any](ctx context.Context, s *Subject[D], maxMemory int64) reader[D] {
	keys := slices.Concat(recordKeys[:], s.Fields)
	return reader[D]{
		finder: newFinder(s.Model, s.Calls), ctx: ctx, subject: s, keys: keys, parts: make([]jsonfile.Value, len(keys)), maxMemory: maxMemory,
		report:     &Report{Format: reportFormat, Policy: s.Name, Sessions: []*Finding{}, conclusions: s.Conclusions, drawn: map[Verdict]int{}},
		notARecord: fmt.Sprintf(`a record must be one JSON object, such as {"modelcheck":1,"call":%q}`, s.Calls[0]),
	}
}

// read decides each session as soon as it is whole.
func (r *reader[D]) read(lines *textfile.Scanner) error {
	r.lines, r.checker = lines, r.subject.NewChecker()
	lines.Lenient = true
	for lines.Scan() {
		if err := r.readLine(lines.Bytes()); err != nil {
			return err
		}
	}
	if lines.Err() != nil {
		return lines.Err()
	}
	if r.current == nil {
		return &textfile.Error{File: lines.Name(), Message: `there are no records in it, so nothing was audited; a record is a line with {"modelcheck":1,...}`}
	}
	return r.endSession()
}

func (r *reader[D]) readLine(line []byte) error {
	text, offset := r.findRecord(line)
	if err := r.checkRest(line[:offset], text != nil); err != nil || text == nil {
		return err
	}
	rec := r.parse(text)
	switch fault := r.line.Fault; {
	case fault == nil && rec.kind == BeginRecord:
		return r.beginSession(rec.details)
	case r.cut != nil, fault != nil && fault.Message == jsonline.EndsTooSoon:
		return r.noteCut()
	case fault != nil:
		return r.lines.ErrorAt(offset+fault.Offset, fault.Message)
	}
	return r.add(&rec)
}

// checkRest returns an error if a part of the line that is no record may hide one.
// That is the whole line, or what stands before its record.
func (r *reader[D]) checkRest(rest []byte, beforeRecord bool) error {
	if zero, trailing := r.lines.Zero(); zero != nil && (!trailing || r.lines.Terminated()) {
		return zero
	} else if zero != nil {
		r.report.Warnings = append(r.report.Warnings, r.lines.Errorf(0, "the log ends in zero (NUL) bytes, as after a crash, so its last records may be lost").Error())
	}
	if offset, cause := r.unreadable(rest, beforeRecord); cause != "" {
		return r.lines.ErrorAt(offset, cause)
	}
	if beforeRecord {
		return nil
	}
	if r.cut != nil && slices.ContainsFunc(r.keys, func(key string) bool { return bytes.Contains(rest, []byte(`"`+key+`":`)) }) {
		return r.lines.Errorf(0, spreadOut)
	}
	if n := startOfRecord(rest); n >= surelyARecord || n > 0 && !r.lines.Terminated() && r.cut == nil {
		return r.noteCut()
	}
	return nil
}

// noteCut notes that the line's record ends too soon, or fails if an earlier one did.
func (r *reader[D]) noteCut() error {
	if r.cut != nil {
		return r.cut
	}
	r.cut = r.lines.Errorf(0, "the record ends too soon, and more follow: it was cut off, or is spread over several lines instead of one")
	return nil
}

func (r *reader[D]) beginSession(begin D) error {
	err := r.endSession()
	r.current = &Session[D]{File: r.lines.Name(), Line: r.lines.Line(), Begin: begin, subject: r.subject, checker: r.checker, maxMemory: r.maxMemory}
	r.open, r.threads = map[pairing]int{}, map[string]string{"": ""}
	return err
}

// endSession decides the current session, which is now whole.
func (r *reader[D]) endSession() error {
	if r.cut != nil {
		r.cut.Message = "the last record is cut off, as by a crash, and is left out"
		r.report.Warnings, r.cut = append(r.report.Warnings, r.cut.Error()), nil
	}
	s := r.current
	if s == nil || len(s.Calls) == 0 {
		return nil
	}
	if err := s.sortCalls(); err != nil {
		return err
	}
	found, err := s.checker.Decide(r.ctx, s)
	if err != nil {
		return err
	}
	if r.subject.Timelines {
		r.report.drawn[found.Verdict]++
		found.timeline = s.draw(found, r.report.drawn[found.Verdict])
	}
	r.report.add(found)
	return nil
}

// add opens a call in the current session, or closes one.
func (r *reader[D]) add(rec *record[D]) error {
	s := r.current
	switch {
	case s == nil:
		return r.lines.Errorf(0, `a call comes before any {"modelcheck":1,"begin":%q}; an audit needs the log from the start of the game`, r.subject.Model)
	case s.usedBytes() > r.maxMemory, rec.kind == CallRecord && s.growthBytes() > r.maxMemory:
		return fmt.Errorf("the memory budget of %s ran out %w", style.Size(r.maxMemory), errStopped)
	case len(s.Calls) == 0:
		r.timed = rec.timed
	case rec.timed != r.timed:
		return r.lines.Errorf(0, `this record and the one on line %d differ in having "at"; give it on every call and return, or on none`, s.Calls[0].Line)
	}
	if !r.timed {
		rec.at = int64(r.lines.Line())
	}
	key := pairing{id: rec.id}
	if rec.id == "" {
		key = pairing{thread: rec.thread, call: rec.call}
	}
	i, isOpen := r.open[key]
	switch {
	case rec.kind == ReturnRecord && isOpen:
		delete(r.open, key)
		return r.join(&s.Calls[i], rec)
	case rec.kind == ReturnRecord:
		return r.unmatchedReturn(rec, key)
	case isOpen:
		return r.reopened(&s.Calls[i], rec, key)
	}
	if _, known := r.threads[rec.thread]; !known {
		r.threads[rec.thread] = rec.thread
		s.bytes += NameBytes + int64(len(rec.thread))
	}
	r.open[key] = len(s.Calls)
	s.Calls = append(s.Calls, Operation[D]{
		Client: r.threads[rec.thread], In: rec.details, Out: Origin{name: int32(rec.call), callHash: rec.hash},
		Start: rec.at, Pending: true, Line: r.lines.Line(),
	})
	s.bytes += s.callBytes()
	return nil
}

// unmatchedReturn returns the error for a return whose call is not open.
func (r *reader[D]) unmatchedReturn(rec *record[D], key pairing) error {
	s := r.current
	i := slices.IndexFunc(s.Calls, func(c Operation[D]) bool { return c.Out.returnHash == rec.hash })
	if i >= 0 && (rec.timed || rec.id != "" || i == len(s.Calls)-1) {
		return s.repeated(r.lines.Line(), int(s.Calls[i].Out.ReturnLine))
	}
	return r.lines.Errorf(0, "%s returns, but no call with its %s is open: the call's line is missing, or it has already returned", r.subject.Calls[rec.call], key)
}

// reopened returns the error for a call whose return could not be told from that of c.
func (r *reader[D]) reopened(c *Operation[D], rec *record[D], key pairing) error {
	switch {
	case c.Out.callHash != rec.hash:
		return r.lines.Errorf(0, `%s has the %s of the %s, which has not returned; give each call its own "id"`, r.subject.Calls[rec.call], key, r.current.Mention(c))
	case rec.timed || rec.id != "":
		return r.current.repeated(r.lines.Line(), c.Line)
	}
	return r.lines.Errorf(0, `the record repeats that of line %d, which has not returned; if the log has lines twice, keep one of each, and if these are two calls, tell them apart by "id" or "thread"`, c.Line)
}

func (p pairing) String() string {
	if p.id != "" {
		return fmt.Sprintf("id %q", p.id)
	}
	return "name and thread"
}

// join adds what a return says to its call.
func (r *reader[D]) join(c *Operation[D], rec *record[D]) error {
	name := r.subject.Calls[rec.call]
	switch {
	case rec.call != int(c.Out.name):
		return r.lines.Errorf(0, "%s returns under the id of the %s", name, r.current.Mention(c))
	case rec.at < c.Start:
		return r.lines.Errorf(0, `%s returns at %d, before its call on line %d at %d; read every "at" from one clock that never goes back`, name, rec.at, c.Line, c.Start)
	}
	if conflict := r.checker.Join(&c.In, rec.details); conflict != "" {
		return r.lines.Errorf(0, "%q differs from what the call on line %d says", conflict, c.Line)
	}
	c.End, c.Pending = rec.at, false
	c.Out.ReturnLine, c.Out.returnHash = int32(r.lines.Line()), rec.hash
	return nil
}
