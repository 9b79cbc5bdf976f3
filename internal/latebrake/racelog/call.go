package racelog

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/files/jsonfile"
	"github.com/latebrake-tools/modelcheck/internal/files/jsonline"
	"github.com/latebrake-tools/modelcheck/internal/machine/runlog"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// An event is a kind of call.
type event uint8

const (
	tick event = iota
	restart
	recovery
	placementResult
	recoveryResult
	pauseKey
	openMenu
	closeMenu
	loseFocus
	gainFocus
	spawn
	possess
	unpossess
	destroy
	recoverRival
	begin    // no call: the record that opens a session
	ownEvent // one of the policy's own that presses no key, or the result of one of its calls
)

// events has the names of the race model's events, but for the two results.
var events = [...]struct {
	name    string
	handler policy.Event
}{
	tick:            {"tick", policy.OnDriveDenied},
	restart:         {"restart", policy.OnRestart},
	recovery:        {"recover", policy.OnRecover},
	placementResult: {"placement_result", policy.OnPlacementResult},
	recoveryResult:  {"recovery_result", policy.OnRecoveryResult},
	pauseKey:        {"pause", policy.OnPauseKey},
	openMenu:        {"open_menu", policy.OnMenuOpened},
	closeMenu:       {"close_menu", policy.OnMenuClosed},
	loseFocus:       {"lose_focus", policy.OnFocusLost},
	gainFocus:       {"gain_focus", policy.OnFocusGained},
	spawn:           {name: "spawn"},
	possess:         {"possess", policy.OnPawnChanged},
	unpossess:       {"unpossess", policy.OnPawnChanged},
	destroy:         {"destroy", policy.OnPawnChanged},
	recoverRival:    {"recover_rival", policy.OnRivalStuck},
	begin:           {name: "begin"},
	ownEvent:        {},
}

func (e event) String() string { return events[e].name }
func (e event) isMove() bool   { return e == restart || e == recovery }
func (e event) isResult() bool { return e == placementResult || e == recoveryResult }

// move returns the event that makes the teleport of e, which is a move or a result.
func (e event) move() event {
	if e == restart || e == placementResult {
		return restart
	}
	return recovery
}

// A crossing is what the car passed in a frame.
type crossing uint8

const (
	noCrossing crossing = iota
	checkpointCrossing
	finishCrossing
)

var crossingNames = []string{"none", "checkpoint", "finish"}

// A label stands for a name in the log: of a pawn, an address or an attempt. Zero is none.
type label uint32

// details is what the two records of a call say, and what follows from the
// rest of the log.
type details struct {
	// stated has a bit for each field that the log gives, and truth for each flag that is true.
	stated, truth          fieldSet
	numbers                [numberCount]float64
	pawn, address, attempt label
	event                  event // for one of the policy's own, the key that it can press
	crossing               crossing
	own                    *runlog.Details // nil unless the policy has features

	// The rest is filled in by link.
	// matched: a result names this move's attempt, or a move names this result's.
	matched bool
	// namedLater: the pawn that this call destroys is named by a call that may come after it.
	namedLater bool
	id         uint32 // of the pawn, which unlike its name is never used again
	// lastResult is the time after which no result names this move's attempt.
	lastResult int64
}

type call = audit.Operation[details]

func (d *details) has(f fieldID) bool { return d.stated.has(f) }
func (d *details) is(f fieldID) bool  { return d.truth.has(f) }

// isOwn reports whether the call is an event or a result that the policy declares.
func (d *details) isOwn() bool { return d.own != nil && d.own.Name() != "" }

func (d *details) name() string {
	if d.isOwn() {
		return d.own.Name()
	}
	return d.event.String()
}

// options returns the values that a flag can have: the one stated, or else usual
// and, if free, its opposite.
func (d *details) options(f fieldID, usual, free bool) []bool {
	if d.has(f) {
		usual, free = d.is(f), false
	}
	all := []bool{usual, !usual}
	if free {
		return all
	}
	return all[:1]
}

// describe writes a call as its name and its fields.
func (s *session) describe(c call) string {
	d := &c.In
	words := []string{d.name()}
	for id, f := range s.fields {
		if id := fieldID(id); d.has(id) {
			words = append(words, f.name+"="+s.stated(d, id))
		}
	}
	if d.own != nil {
		words = append(words, d.own.Describe()...)
	}
	return strings.Join(words, " ")
}

// stated returns the value that the log gives for a field.
func (s *session) stated(d *details, id fieldID) string {
	switch s.fields[id].kind {
	case aFlag:
		return strconv.FormatBool(d.is(id))
	case aLabel:
		return s.labels[*d.label(id)]
	case aCrossing:
		return crossingNames[d.crossing]
	}
	return s.fields[id].format(d.numbers[id])
}

func (d *details) label(id fieldID) *label {
	switch id {
	case pawnField:
		return &d.pawn
	case addressField:
		return &d.address
	}
	return &d.attempt
}

// Read implements [audit.Checker].
func (s *session) Read(line *jsonline.Line, kind audit.RecordKind, call int, values []jsonfile.Value) details {
	d, own := details{event: begin}, -1
	switch {
	case kind == audit.BeginRecord:
	case call < int(begin):
		d.event = event(call)
	default:
		own = call - int(begin)
		d.event = pressedBy(s.policy, s.reader.Calls[own])
	}
	values, ownValues := values[:len(s.fields)], values[len(s.fields):]
	if s.reader != nil {
		ownValues = append(slices.Clip(ownValues), jsonfile.Value{})
		name := d.event.String()
		if own >= 0 {
			name = s.reader.Calls[own]
		}
		if d.event == ownEvent || own >= 0 && s.reader.IsResult(own) { // whose attempt is not a move's
			ownValues[len(ownValues)-1], values[attemptField] = values[attemptField], jsonfile.Value{}
		}
		d.own = s.reader.Read(line, kind, own, name, ownValues)
	}
	for id, v := range values {
		switch f := &s.fields[id]; {
		case !v.Present():
		case !f.appliesTo(d.event):
			line.Failf(v, "%s has no %q", d.name(), f.name)
		case !f.input && kind == audit.CallRecord:
			line.Failf(v, "%q is what the game made of the call, so it belongs on the return", f.name)
		case v.StartsWith('n') && f.kind != aFrameTime && f.kind != aTime:
			line.Failf(v, "%q cannot be null; leave out what is not known", f.name)
		default:
			s.readField(line, &d, fieldID(id), v)
		}
	}
	return d
}

var guards = []rules.Guard{rules.InitialSpawn, rules.AwaitingPlacement, rules.RejectedPlacement, rules.VerifiedPlacement}

var guardNames = []string{guards[0].String(), guards[1].String(), guards[2].String(), guards[3].String()}

func (s *session) readField(line *jsonline.Line, d *details, id fieldID, v jsonfile.Value) {
	d.stated |= 1 << id
	switch f := &s.fields[id]; f.kind {
	case aFlag:
		switch string(v.Text) { // a C++ bit-field is written as a number
		case "true", "1":
			d.truth |= 1 << id
		case "false", "0":
		default:
			line.Failf(v, "%q must be true or false, not %s", f.name, v)
		}
	case aLabel:
		*d.label(id) = s.intern(audit.ReadName(line, v, f.name))
	case aCrossing:
		d.crossing = crossing(line.Find(v, f.name, crossingNames))
	case aGuard:
		d.numbers[id] = float64(guards[line.Find(v, "state of the guard", guardNames)])
	default:
		x := line.Number(v, f.name, "a number")
		if f.kind == aCount && (x != math.Trunc(x) || math.Abs(x) > math.MaxInt32+1) {
			line.Failf(v, "%q must be a whole number that fits in 32 bits, not %s", f.name, v)
		}
		d.numbers[id] = x
	}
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
	if d.own != nil {
		return d.own.Join(returned.own)
	}
	return ""
}
