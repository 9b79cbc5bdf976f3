package audit

import (
	"hash/maphash"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
)

// logFormat is the version of the log format. Every record states it, under the
// key that also tells a record from the other lines of a log.
const (
	logFormat  = 1
	versionKey = "modelcheck"
)

// A RecordKind is which of "begin", "call" and "return" a record has.
type RecordKind uint8

// The kinds of record.
const (
	BeginRecord  RecordKind = keyBegin
	CallRecord   RecordKind = keyCall
	ReturnRecord RecordKind = keyReturn
)

// A record is one line's part of a call, or the beginning of a session.
type record[D any] struct {
	details    D
	kind       RecordKind
	call       int // an index into Subject.Calls
	thread, id string
	at         int64
	timed      bool
	hash       uint64     // of its text
	checker    Checker[D] // that read it: for a begin record, a new one
}

// The keys of a record beside its fields.
const (
	keyVersion = iota
	keyBegin
	keyCall
	keyReturn
	keyThread
	keyID
	keyAt
	keyNote
	keyCount
)

var recordKeys = [keyCount]string{versionKey, "begin", "call", "return", "thread", "id", "at", "note"}

var hashSeed = maphash.MakeSeed()

func (r *reader[D]) parse(text []byte) (record[D], *jsonfile.Fault) {
	whole, f := jsonline.Object(text, r.notARecord)
	if f != nil {
		return record[D]{}, f
	}
	parts := r.parts
	badKey := jsonline.Fields(whole, "key", r.keys, parts)
	switch version := parts[keyVersion]; {
	case version.StartsWith('"'):
		return record[D]{}, version.Faultf("the version must be a number without quotes, not %s", version)
	case version.Present() && !jsonline.IsVersion(version, logFormat): // another format may have other keys
		return record[D]{}, version.Faultf("the record is in format %s, and this version of modelcheck reads format %d", version, logFormat)
	case badKey != nil:
		return record[D]{}, badKey
	case !version.Present():
		return record[D]{}, whole.Faultf(`the record lacks its version; add "%s":%d`, versionKey, logFormat)
	}
	rec := record[D]{hash: maphash.Bytes(hashSeed, text), checker: r.checker}
	if f := rec.readKind(r.subject, whole, parts); f != nil {
		return rec, f
	}
	if f := rec.readOrigin(parts); f != nil {
		return rec, f
	}
	if rec.kind == BeginRecord {
		rec.checker = r.subject.NewChecker()
	}
	rec.details, f = rec.checker.Read(rec.kind, rec.call, parts[keyCount:])
	return rec, f
}

func (rec *record[D]) readKind(s *Subject[D], whole jsonfile.Value, parts []jsonfile.Value) (f *jsonfile.Fault) {
	kind, given := 0, 0
	for key := keyBegin; key <= keyReturn; key++ {
		if parts[key].Present() {
			kind, given = key, given+1
		}
	}
	if given != 1 {
		return whole.Faultf(`a record needs exactly one of "begin", "call" and "return"`)
	}
	rec.kind = RecordKind(kind)
	if rec.kind == BeginRecord {
		_, f = jsonline.Find(parts[kind], "model", []string{s.Model})
	} else {
		rec.call, f = jsonline.Find(parts[kind], "call", s.Calls)
	}
	return f
}

func (rec *record[D]) readOrigin(parts []jsonfile.Value) (f *jsonfile.Fault) {
	if rec.thread, f = ReadName(parts[keyThread], "thread"); f != nil {
		return f
	}
	if rec.id, f = ReadName(parts[keyID], "id"); f != nil {
		return f
	}
	if at := parts[keyAt]; at.Present() {
		var err error
		if rec.at, err = strconv.ParseInt(string(at.Text), 10, 64); err != nil {
			return at.Faultf(`"at" must be a whole number that fits in 64 bits, such as a count or nanoseconds, not %s`, at)
		}
		rec.timed = true
	}
	return nil
}

// ReadName takes a string or a number as a name, and an absent value as "".
func ReadName(v jsonfile.Value, key string) (string, *jsonfile.Fault) {
	switch {
	case !v.Present():
		return "", nil
	case v.StartsWith('"') && len(v.Text) > 2:
		return string(v.Unquoted()), nil
	case v.StartsWith('-') || v.Text[0] >= '0' && v.Text[0] <= '9':
		return string(v.Text), nil
	}
	return "", v.Faultf("%q must be a name in quotes or a number, not %s", key, v)
}
