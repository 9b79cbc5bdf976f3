package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
	"github.com/latebrake-tools/modelcheck/internal/files/textfile"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/policy"
)

// A session is the log of one run of the game, from its begin record on.
type session struct {
	policy *policy.Policy
	fields []field
	file   string
	line   int     // of the begin record
	begin  details // what that says
	calls  []call
	labels []string
	bytes  int64 // about what the calls take

	links
}

// What a session costs, about: a call with its slice's slack and its place in
// the schedule, and a name with its entries in maps.
const (
	callBytes = int64(unsafe.Sizeof(call{}))*3/2 + 48
	nameBytes = 160
)

// growthBytes returns what the calls take while one more is added, if that moves them:
// the old array, and a new one that is a quarter longer. Otherwise it returns 0.
func (s *session) growthBytes() int64 {
	if len(s.calls) < cap(s.calls) {
		return 0
	}
	return int64(len(s.calls)) * int64(unsafe.Sizeof(call{})) * 9 / 4
}

var errTooLong = errors.New("ran out while the log was being read")

// A reader cuts a log into sessions, and joins each return to its call.
type reader struct {
	policy    *policy.Policy
	fields    []field
	keys      []string         // recordKeys, then the fields' names
	parts     []jsonfile.Value // by key
	maxMemory int64

	file     string
	lines    *textfile.Scanner
	warnings []string
	// cut is a record that ends too soon. It is a crash's doing only if the session ends there too.
	cut *textfile.Error

	current *session
	timed   bool             // its records have "at"
	open    map[pairing]int  // the calls that have not returned
	names   map[string]label // of pawns, addresses, attempts and threads
}

// A pairing is what a call and its return have in common: their id, or without
// one their thread and event.
type pairing struct {
	id, thread string
	event      event
}

func newReader(p *policy.Policy, file string, source io.Reader, maxMemory int64) *reader {
	r := &reader{
		policy: p, fields: fieldsOf(p), keys: recordKeys[:], maxMemory: maxMemory,
		file: file, lines: textfile.NewScanner(file, source),
	}
	r.lines.Lenient = true
	for _, f := range r.fields {
		r.keys = append(r.keys, f.name)
	}
	r.parts = make([]jsonfile.Value, len(r.keys))
	return r
}

// read gives each session to done as soon as it is whole.
func (r *reader) read(done func(*session) error) error {
	for r.lines.Scan() {
		line := r.lines.Bytes()
		text, offset := findRecord(line)
		if err := r.checkRest(line[:offset], text != nil); err != nil {
			return err
		}
		if text == nil {
			continue
		}
		rec, f := r.parse(text)
		var err error
		switch {
		case f == nil && rec.event == begin:
			err = r.endSession(done)
			r.beginSession(text)
		case r.cut != nil:
			err = r.moreAfterCut()
		case f == nil:
			err = r.add(&rec)
		case jsonline.CutShort(f):
			err = r.noteCut()
		default:
			err = r.lines.Errorf(len(bytes.Runes(line[:offset]))+jsonline.Column(text, f), "%s", f.Message)
		}
		if err != nil {
			return err
		}
	}
	if r.lines.Err() != nil {
		return r.lines.Err()
	}
	if r.current == nil {
		return &textfile.Error{File: r.file, Message: `there are no records in it, so nothing was audited; a record is a line with {"modelcheck":1,...}`}
	}
	return r.endSession(done)
}

// checkRest returns an error if a part of the line that is no record may hide one.
// That is the whole line, or what stands before its record.
func (r *reader) checkRest(rest []byte, beforeRecord bool) error {
	if zero, trailing := r.lines.Zero(); zero != nil && (!trailing || r.lines.Terminated()) {
		return zero
	} else if zero != nil {
		r.warnings = append(r.warnings, r.lines.Errorf(0, "the log ends in zero (NUL) bytes, as after a crash, so its last records may be lost").Error())
	}
	if offset, cause := unreadable(rest, beforeRecord); cause != "" {
		return r.lines.Errorf(utf8.RuneCount(rest[:offset])+1, "%s", cause)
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

// noteCut notes that the line's record ends too soon, which only the last may.
func (r *reader) noteCut() error {
	if r.cut != nil {
		return r.moreAfterCut()
	}
	r.cut = r.lines.Errorf(0, "")
	return nil
}

func (r *reader) moreAfterCut() error {
	r.cut.Message = "the record ends too soon, and more follow: it was cut off, or is spread over several lines instead of one"
	return r.cut
}

func (r *reader) beginSession(text []byte) {
	r.current = &session{policy: r.policy, fields: r.fields, file: r.file, line: r.lines.Line(), labels: []string{""}}
	r.open, r.names = map[pairing]int{}, map[string]label{"": 0}
	rec, _ := r.parse(text) // again, since its names belong to the new session
	r.current.begin = rec.details
}

func (r *reader) endSession(done func(*session) error) error {
	if r.cut != nil {
		r.cut.Message = "the last record is cut off, as by a crash, and is left out"
		r.warnings, r.cut = append(r.warnings, r.cut.Error()), nil
	}
	if r.current == nil || len(r.current.calls) == 0 {
		return nil
	}
	return done(r.current)
}

func (r *reader) intern(name string) label {
	s := r.current
	if s == nil {
		return 0
	}
	l, known := r.names[name]
	if !known {
		l = label(len(s.labels))
		r.names[name], s.labels, s.bytes = l, append(s.labels, name), s.bytes+nameBytes+int64(len(name))
	}
	return l
}

func (r *reader) add(rec *record) error {
	s := r.current
	switch {
	case s == nil:
		return r.lines.Errorf(0, `a call comes before any {"modelcheck":1,"begin":"race"}; an audit needs the log from the start of the game`)
	case s.bytes > r.maxMemory, !rec.returns && s.growthBytes() > r.maxMemory:
		return fmt.Errorf("the memory budget of %s %w", style.Size(r.maxMemory), errTooLong)
	case len(s.calls) == 0:
		r.timed = rec.timed
	case rec.timed != r.timed:
		return r.lines.Errorf(0, `this record and the one on line %d differ in having "at"; give it on every call and return, or on none`, s.calls[0].Line)
	}
	if !r.timed {
		rec.at = int64(r.lines.Line())
	}
	key := pairing{id: rec.id}
	if rec.id == "" {
		key = pairing{thread: rec.thread, event: rec.event}
	}
	i, isOpen := r.open[key]
	switch {
	case rec.returns && isOpen:
		delete(r.open, key)
		return r.join(&s.calls[i], rec)
	case rec.returns:
		if i := slices.IndexFunc(s.calls, func(c call) bool { return c.In.returnHash == rec.hash }); i >= 0 && (rec.timed || rec.id != "" || i == len(s.calls)-1) {
			return s.repeated(r.lines.Line(), int(s.calls[i].In.returnLine))
		}
		return r.lines.Errorf(0, "%s returns, but no call with its %s is open: the call's line is missing, or it has already returned", rec.event, key)
	case isOpen && s.calls[i].In.callHash == rec.hash && (rec.timed || rec.id != ""):
		return s.repeated(r.lines.Line(), s.calls[i].Line)
	case isOpen && s.calls[i].In.callHash == rec.hash:
		return r.lines.Errorf(0, `the record repeats that of line %d, which has not returned; if the log has lines twice, keep one of each, and if these are two calls, tell them apart by "id" or "thread"`, s.calls[i].Line)
	case isOpen:
		return r.lines.Errorf(0, "%s has the %s of the %s, which has not returned; give each call its own \"id\"", rec.event, key, mention(&s.calls[i]))
	}
	r.open[key] = len(s.calls)
	thread := r.intern(rec.thread)
	rec.callHash = rec.hash
	s.calls = append(s.calls, call{Client: s.labels[thread], In: rec.details, Start: rec.at, Pending: true, Line: r.lines.Line()})
	s.bytes += callBytes
	return nil
}

func (p pairing) String() string {
	if p.id != "" {
		return fmt.Sprintf("id %q", p.id)
	}
	return "name and thread"
}

// join adds what a return says to its call.
func (r *reader) join(c *call, rec *record) error {
	s, d := r.current, &c.In
	switch {
	case rec.event != d.event:
		return r.lines.Errorf(0, "%s returns under the id of the %s", rec.event, mention(c))
	case rec.at < c.Start:
		return r.lines.Errorf(0, `%s returns at %d, before its call on line %d at %d; read every "at" from one clock that never goes back`, rec.event, rec.at, c.Line, c.Start)
	}
	for rest := rec.stated; rest != 0; rest &= rest - 1 {
		id := fieldID(bits.TrailingZeros64(uint64(rest)))
		switch kind := s.fields[id].kind; {
		case d.has(id) && s.stated(d, id) != s.stated(&rec.details, id):
			return r.lines.Errorf(0, "%q differs from what the call on line %d says", s.fields[id].name, c.Line)
		case kind == aLabel:
			*d.label(id) = *rec.label(id)
		case kind == aCrossing:
			d.crossing = rec.crossing
		case kind != aFlag:
			d.numbers[id] = rec.numbers[id]
		}
	}
	d.stated, d.truth, d.returnLine = d.stated|rec.stated, d.truth|rec.truth, int32(r.lines.Line())
	c.End, c.Pending, d.returnHash = rec.at, false, rec.hash
	return nil
}
