package racelog

import (
	"strconv"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/policy"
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
	begin // no call: the record that opens a session
)

type eventInfo struct {
	name    string
	handler policy.Event
}

// events has the names of the race model's events, but for the two results.
var events = [begin]eventInfo{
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
}

func (e event) String() string {
	if e == begin {
		return "begin"
	}
	return events[e].name
}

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
	event                  event
	crossing               crossing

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
	words := []string{d.event.String()}
	for id, f := range s.fields {
		if id := fieldID(id); d.has(id) {
			words = append(words, f.name+"="+s.stated(d, id))
		}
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
