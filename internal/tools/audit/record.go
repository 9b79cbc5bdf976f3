package audit

import (
	"hash/maphash"
	"math"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// logFormat is the version of the log format. Every record states it, under the
// key that also tells a record from the other lines of a log.
const (
	logFormat  = 1
	versionKey = "modelcheck"
)

// A record is one line's part of a call, or the beginning of a session.
type record struct {
	details
	returns    bool
	thread, id string
	at         int64
	timed      bool
	hash       uint64 // of its text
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

const notARecord = `a record must be one JSON object, such as {"modelcheck":1,"call":"tick"}`

var hashSeed = maphash.MakeSeed()

func (r *reader) parse(text []byte) (record, *jsonfile.Fault) {
	whole, f := jsonline.Object(text, notARecord)
	if f != nil {
		return record{}, f
	}
	parts := r.parts
	badKey := jsonline.Fields(whole, "key", r.keys, parts)
	switch version := parts[keyVersion]; {
	case version.StartsWith('"'):
		return record{}, version.Faultf("the version must be a number without quotes, not %s", version)
	case version.Present() && !jsonline.IsVersion(version, logFormat): // another format may have other keys
		return record{}, version.Faultf("the record is in format %s, and this version of modelcheck reads format %d", version, logFormat)
	case badKey != nil:
		return record{}, badKey
	case !version.Present():
		return record{}, whole.Faultf(`the record lacks its version; add "%s":%d`, versionKey, logFormat)
	}
	rec := record{hash: maphash.Bytes(hashSeed, text)}
	if f = rec.readKind(whole, parts); f == nil {
		f = rec.readOrigin(parts)
	}
	for id := 0; id < len(r.fields) && f == nil; id++ {
		if value := parts[keyCount+id]; value.Present() {
			f = r.readField(&rec, fieldID(id), value)
		}
	}
	return rec, f
}

func (rec *record) readKind(whole jsonfile.Value, parts []jsonfile.Value) *jsonfile.Fault {
	kind, given := 0, 0
	for key := keyBegin; key <= keyReturn; key++ {
		if parts[key].Present() {
			kind, given = key, given+1
		}
	}
	if given != 1 {
		return whole.Faultf(`a record needs exactly one of "begin", "call" and "return"`)
	}
	if kind == keyBegin {
		rec.event = begin
		_, f := jsonline.Find(parts[kind], "model", []string{"race"})
		return f
	}
	i, f := jsonline.Find(parts[kind], "call", callNames)
	rec.event, rec.returns = event(i), kind == keyReturn
	return f
}

func (rec *record) readOrigin(parts []jsonfile.Value) (f *jsonfile.Fault) {
	if rec.thread, f = readName(parts[keyThread], "thread"); f != nil {
		return f
	}
	if rec.id, f = readName(parts[keyID], "id"); f != nil {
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

// readName takes a string or a number as a name, and an absent value as "".
func readName(v jsonfile.Value, key string) (string, *jsonfile.Fault) {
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

var guards = []rules.Guard{rules.InitialSpawn, rules.AwaitingPlacement, rules.RejectedPlacement, rules.VerifiedPlacement}

var callNames, guardNames = eventNames(), []string{guards[0].String(), guards[1].String(), guards[2].String(), guards[3].String()}

func (r *reader) readField(rec *record, id fieldID, v jsonfile.Value) (fault *jsonfile.Fault) {
	f := &r.fields[id]
	switch {
	case !f.appliesTo(rec.event):
		return v.Faultf("%s has no %q", rec.event, f.name)
	case !f.input && !rec.returns && rec.event != begin:
		return v.Faultf("%q is what the game made of the call, so it belongs on the return", f.name)
	case v.StartsWith('n') && f.kind != aFrameTime && f.kind != aTime:
		return v.Faultf("%q cannot be null; leave out what is not known", f.name)
	}
	rec.stated |= 1 << id
	var i int
	switch f.kind {
	case aFlag:
		if v.StartsWith('t') {
			rec.truth |= 1 << id
		} else if !v.StartsWith('f') {
			return v.Faultf("%q must be true or false, not %s", f.name, v)
		}
	case aLabel:
		var name string
		name, fault = readName(v, f.name)
		*rec.label(id) = r.intern(name)
	case aCrossing:
		i, fault = jsonline.Find(v, f.name, crossingNames)
		rec.crossing = crossing(i)
	case aGuard:
		i, fault = jsonline.Find(v, "state of the guard", guardNames)
		rec.numbers[id] = float64(guards[i])
	default:
		rec.numbers[id], fault = jsonline.Number(v, f.name, "a number")
		if x := rec.numbers[id]; fault == nil && f.kind == aCount && (x != math.Trunc(x) || math.Abs(x) > math.MaxInt32+1) {
			return v.Faultf("%q must be a whole number that fits in 32 bits, not %s", f.name, v)
		}
	}
	return fault
}
