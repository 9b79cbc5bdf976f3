package racelog

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/machine/runlog"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

// mostExpected is how many expected values of one field a finding shows.
const mostExpected = 4

// finding reports a session. first is its under-approximation, and last the one that decided.
func (s *session) finding(first, last search) *audit.Finding {
	f := audit.NewFinding(s.Session, last.Result)
	s.noteLimits(f)
	var culprit *call
	if last.Culprit >= 0 {
		culprit = &s.Calls[last.Culprit]
	}
	left := s.departure
	if last.Verdict == history.Illegal && (left == nil || audit.LastSeen(culprit) < left.call.Start) {
		if s.features != nil && s.features.Faulted(f) {
			s.PointAt(f, culprit, s.describe)
			return f
		}
		left = last.outsideEnvironment(culprit)
		if left == nil {
			f.Verdict, f.Reason = audit.Illegal, "no order of the calls explains this "+culprit.In.name()
			s.PointAt(f, culprit, s.describe)
			last.explain(f, culprit)
			return f
		}
	}
	switch {
	case last.Verdict == history.Error:
		f.Verdict, f.Reason = audit.Error, last.Reason
	case left != nil:
		f.Verdict, f.Reason, f.Assume = audit.Outside, left.reason, left.assume
		s.PointAt(f, left.call, s.describe)
		if last.Verdict == history.Legal {
			f.Notef("With that allowed, the policy's handlers explain every call.")
		} else if last.Verdict == history.Illegal && left == s.departure {
			f.Notef("With that allowed, the policy's handlers still do not explain the %s.", s.Mention(culprit))
		}
	case last.Verdict == history.Legal:
		f.Verdict = audit.Legal
	default:
		f.Verdict, f.Reason = audit.Undecided, last.Reason
		f.Notef("The search grows with the calls that overlap and with what the log leaves out.")
	}
	if first.Verdict == history.Illegal && (f.Verdict == audit.Legal || f.Verdict == audit.Undecided) {
		causes, cures := "or the car finished", "and finished"
		if s.features != nil {
			causes, cures = "or the car passed a checkpoint or finished", "and crossing"
			if names := s.features.UnloggedNames(); names != "" {
				causes, cures = causes+"; or "+names, cures+", and those events or the inputs that they write,"
			}
		}
		f.Notef("The %s is explained only if something happened that the log does not show: the engine paused or unpaused unasked, physics broke "+
			"or mended, %s. Log world_paused, chassis_ready %s to rule that out.", s.Mention(&s.Calls[first.Culprit]), causes, cures)
	}
	if s.features != nil && (f.Verdict == audit.Legal || f.Verdict == audit.Undecided) {
		s.features.NoteLimits(f)
	}
	return f
}

// noteLimits notes what limits the meaning of a verdict.
func (s *session) noteLimits(f *audit.Finding) {
	var inputs fieldSet
	for id, field := range s.fields {
		if field.input {
			inputs |= 1 << id
		}
	}
	f.Pawns = s.mostPawns
	if !slices.ContainsFunc(s.Calls, func(c call) bool { return c.In.stated&^inputs != 0 }) && (s.features == nil || !s.features.Observes()) {
		f.NoteEmpty("game")
	}
	if assumed := s.policy.Assume.Pawns; f.Pawns > assumed {
		f.Notef("The log has %s alive at once, and is audited with them all. That leaves the proof's assumption of pawns = %d.", style.Count(f.Pawns, "pawn"), assumed)
	}
}

// outsideEnvironment returns a departure if what stops c is that the race model's
// environment would never make it, and not what the game made of it.
func (v search) outsideEnvironment(c *call) *departure {
	if c.In.isOwn() {
		defer v.stepper.noteFault()
		why := v.stepper.features.Impossible(c.In.own, func(t *packed.Trigger) bool {
			return len(v.Before) == history.MaxBefore || slices.ContainsFunc(v.Before, func(w world) bool { return v.stepper.allows(&w, t) })
		})
		if why != "" {
			return &departure{call: c, reason: fmt.Sprintf("the policy never has this %s, since %s", c.In.name(), why)}
		}
	}
	reason, everywhere, fits := "", true, false
	for _, w := range v.Before {
		unmet := w.unmetPrecondition(&c.In)
		if unmet == "" {
			everywhere = false
			continue
		}
		reason = cmp.Or(reason, unmet)
		v.stepper.outcomes(w, &c.In, func(o *outcome) {
			if v.stepper.fits(o, &c.In) {
				reason, fits = unmet, true
			}
		})
	}
	if reason == "" || !everywhere && !fits {
		return nil
	}
	return &departure{call: c, reason: fmt.Sprintf("the race model never has this %s, since %s", c.In.name(), reason)}
}

// A miss is an outcome that the log contradicts.
type miss struct {
	outcome
	wrong fieldSet
	own   runlog.Mismatch
}

// explain says what the nearest outcomes of c would have shown, and why.
func (v search) explain(f *audit.Finding, c *call) {
	s, d := *v.stepper, &c.In
	defer s.noteFault()
	var passage *race.Passage
	s.watch = func() game.Watcher {
		passage = new(race.Passage)
		return passage.Watcher()
	}
	var nearest []miss
	var trail *race.Passage // of the first of them
	for _, w := range v.Before {
		if w.unmetPrecondition(d) != "" {
			continue
		}
		s.outcomes(w, d, func(o *outcome) {
			m := miss{outcome: *o, wrong: s.differences(o, d)}
			if o.step != nil {
				m.own = o.step.Against(d.own)
			}
			if len(nearest) == 0 || s.distance(m.wrong)+m.own.Distance(d.own) < s.distance(nearest[0].wrong)+nearest[0].own.Distance(d.own) {
				nearest, trail = []miss{m}, passage
			} else if m.wrong == nearest[0].wrong && slices.Equal(m.own, nearest[0].own) {
				nearest = append(nearest, m)
			}
		})
	}
	if len(nearest) == 0 && d.isOwn() {
		runlog.NoteNothingPending(f, d.own)
		return
	} else if len(nearest) == 0 {
		f.Notef("No earlier %s made a move that this can be the result of.", d.event.move())
		return
	}
	for id := range s.fields {
		if id := fieldID(id); nearest[0].wrong.has(id) {
			f.Differences = append(f.Differences, audit.Difference{Field: s.fields[id].name, Logged: s.stated(d, id), Expected: s.expected(nearest, id)})
		}
	}
	if s.features == nil {
		f.Because = s.reasons(&nearest[0], cmp.Or(trail, new(race.Passage)))
	} else {
		s.explainFeatures(f, d, nearest)
	}
	if s.approximation == over {
		f.Notef("Not every frame states the clock, so an earlier call may be at fault too.")
	}
}

// explainFeatures is [stepper.reasons] for a policy with features, and adds their differences.
func (s *stepper) explainFeatures(f *audit.Finding, d *details, nearest []miss) {
	for id, field := range s.fields {
		for _, gate := range field.gates {
			if nearest[0].wrong.has(fieldID(id)) && d.event == tick {
				runlog.ExplainGate(f, s.features.Machine.Host.Gates[gate])
			}
		}
	}
	var steps []*runlog.Step
	for _, m := range nearest {
		steps = append(steps, m.step)
	}
	nearest[0].own.Explain(f, d.own, steps)
}

// distance ranks outcomes. One in which the engine gave other answers than the log's is the furthest off.
func (s *stepper) distance(wrong fieldSet) int {
	const answers = 1<<verifiedField | 1<<lateField | 1<<refusedField | 1<<worldPausedField | 1<<chassisReadyField
	return bits.OnesCount64(uint64(wrong)) + len(s.fields)*bits.OnesCount64(uint64(wrong&answers))
}

func (s *stepper) expected(misses []miss, id fieldID) []string {
	var values []string
	for i := range misses {
		f, o := &s.fields[id], &misses[i].outcome
		var value string
		switch {
		case id == elapsedField:
			value = o.clock(s.session)
		case f.flag != nil:
			value = strconv.FormatBool(f.flag(o))
		default:
			value = f.format(f.number(o))
		}
		if !slices.Contains(values, value) && len(values) < mostExpected {
			values = append(values, value)
		}
	}
	return values
}

// reasons points at the parts of the policy that decided the fields in which m is wrong.
func (s *stepper) reasons(m *miss, trail *race.Passage) []audit.Reason {
	var all []audit.Reason
	add := func(n model.Note) {
		if r := (audit.Reason{Place: style.Place(n.Span).String(), Text: n.Text}); !slices.Contains(all, r) {
			all = append(all, r)
		}
	}
	for id, f := range s.fields {
		if !m.wrong.has(fieldID(id)) {
			continue
		}
		for _, gate := range f.gates {
			i := slices.IndexFunc(trail.Gates, func(r race.Reading) bool { return r.Gate == gate })
			if f.name == gatePrefix+s.policy.Output(gate).Name {
				add(s.policy.Output(gate).Explain(new(m.view.Facts())))
			} else if i >= 0 {
				add(s.policy.Output(gate).Explain(&trail.Gates[i].Facts))
			}
		}
	}
	for _, visit := range trail.Steps {
		if visit.Fate == game.Stopped {
			add(visit.Note())
		}
	}
	return all
}
