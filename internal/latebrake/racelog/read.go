package racelog

import (
	"math"
	"math/bits"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// Read implements [audit.Checker].
func (s *session) Read(kind audit.RecordKind, call int, values []jsonfile.Value) (details, *jsonfile.Fault) {
	d := details{event: event(call)}
	if kind == audit.BeginRecord {
		d.event = begin
	}
	for id, v := range values {
		if !v.Present() {
			continue
		}
		if fault := s.readField(&d, kind == audit.ReturnRecord, fieldID(id), v); fault != nil {
			return d, fault
		}
	}
	return d, nil
}

var guards = []rules.Guard{rules.InitialSpawn, rules.AwaitingPlacement, rules.RejectedPlacement, rules.VerifiedPlacement}

var guardNames = []string{guards[0].String(), guards[1].String(), guards[2].String(), guards[3].String()}

func (s *session) readField(d *details, returns bool, id fieldID, v jsonfile.Value) (fault *jsonfile.Fault) {
	f := &s.fields[id]
	switch {
	case !f.appliesTo(d.event):
		return v.Faultf("%s has no %q", d.event, f.name)
	case !f.input && !returns && d.event != begin:
		return v.Faultf("%q is what the game made of the call, so it belongs on the return", f.name)
	case v.StartsWith('n') && f.kind != aFrameTime && f.kind != aTime:
		return v.Faultf("%q cannot be null; leave out what is not known", f.name)
	}
	d.stated |= 1 << id
	var i int
	switch f.kind {
	case aFlag:
		if v.StartsWith('t') {
			d.truth |= 1 << id
		} else if !v.StartsWith('f') {
			return v.Faultf("%q must be true or false, not %s", f.name, v)
		}
	case aLabel:
		var name string
		name, fault = audit.ReadName(v, f.name)
		*d.label(id) = s.intern(name)
	case aCrossing:
		i, fault = jsonline.Find(v, f.name, crossingNames)
		d.crossing = crossing(i)
	case aGuard:
		i, fault = jsonline.Find(v, "state of the guard", guardNames)
		d.numbers[id] = float64(guards[i])
	default:
		d.numbers[id], fault = jsonline.Number(v, f.name, "a number")
		if x := d.numbers[id]; fault == nil && f.kind == aCount && (x != math.Trunc(x) || math.Abs(x) > math.MaxInt32+1) {
			return v.Faultf("%q must be a whole number that fits in 32 bits, not %s", f.name, v)
		}
	}
	return fault
}

func (s *session) intern(name string) label {
	l, known := s.labelOf[name]
	if !known {
		l = label(len(s.labels))
		s.labelOf[name] = l
		s.labels = append(s.labels, name)
		s.labelBytes += audit.NameBytes + int64(len(name))
	}
	return l
}

// Join implements [audit.Checker].
func (s *session) Join(d *details, returned details) (conflict string) {
	for rest := returned.stated; rest != 0; rest &= rest - 1 {
		id := fieldID(bits.TrailingZeros64(uint64(rest)))
		switch kind := s.fields[id].kind; {
		case d.has(id) && s.stated(d, id) != s.stated(&returned, id):
			return s.fields[id].name
		case kind == aLabel:
			*d.label(id) = *returned.label(id)
		case kind == aCrossing:
			d.crossing = returned.crossing
		case kind != aFlag:
			d.numbers[id] = returned.numbers[id]
		}
	}
	d.stated |= returned.stated
	d.truth |= returned.truth
	return ""
}
