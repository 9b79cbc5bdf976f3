package audit

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

// The most that a finding shows.
const (
	mostEarlier     = 3 // calls that had returned before the one at fault began
	mostOverlapping = 6
	mostExpected    = 4 // values of one field
)

// finding reports a session. first is its plain reading, and last the one that decided.
func (s *session) finding(first, last verdict) *Finding {
	f := &Finding{File: s.file, Line: s.line, Calls: len(s.calls), timeline: last.Result}
	s.count(f)
	var culprit *call
	if last.Culprit >= 0 {
		culprit = &s.calls[last.Culprit]
	}
	left := s.departure
	if last.Verdict == history.Illegal && (left == nil || ended(culprit) < left.call.Start) {
		if left = last.objection(culprit); left == nil {
			f.Verdict, f.Reason = Illegal, "no order of the calls explains this "+culprit.In.event.String()
			s.pointAt(f, culprit)
			last.explain(f, culprit)
			return f
		}
	}
	switch {
	case last.Verdict == history.Error:
		f.Verdict, f.Reason = Error, last.Reason
	case left != nil:
		f.Verdict, f.Reason, f.Assume = Outside, left.reason, left.assume
		s.pointAt(f, left.call)
		if last.Verdict == history.Legal {
			f.note("With that allowed, the policy's handlers explain every call.")
		} else if last.Verdict == history.Illegal && left == s.departure {
			f.note("With that allowed, the policy's handlers still do not explain the %s.", mention(culprit))
		}
	case last.Verdict == history.Legal:
		f.Verdict = Legal
	default:
		f.Verdict, f.Reason = Undecided, last.Reason
		f.note("The search grows with the calls that overlap and with what the log leaves out.")
	}
	if first.Verdict == history.Illegal && (f.Verdict == Legal || f.Verdict == Undecided) {
		f.note("The %s is explained only if something happened that the log does not show: the engine paused or unpaused unasked, physics broke "+
			"or mended, or the car finished. Log world_paused, chassis_ready and finished to rule that out.", mention(&s.calls[first.Culprit]))
	}
	return f
}

// ended returns the time at which history takes c to be over.
func ended(c *call) int64 { return max(c.Start, c.End) }

// count fills in the totals, and notes what limits their meaning.
func (s *session) count(f *Finding) {
	threads, observed := map[string]bool{}, false
	var inputs fieldSet
	for id, field := range s.fields {
		if field.input {
			inputs |= 1 << id
		}
	}
	for i := range s.calls {
		c := &s.calls[i]
		threads[c.Client], observed = true, observed || c.In.stated&^inputs != 0
		if c.Pending {
			f.NeverReturned++
		}
	}
	f.Threads, f.Pawns = len(threads), s.mostPawns
	if !observed {
		f.note("No return says what the game observed, so the log shows next to nothing.")
	}
	if assumed := s.policy.Assume.Pawns; f.Pawns > assumed {
		f.note("The log has %s alive at once, and is audited with them all. That leaves the proof's assumption of pawns = %d.", style.Count(f.Pawns, "pawn"), assumed)
	}
}

// pointAt makes c the finding's call, among those that overlap it and the last before it.
func (s *session) pointAt(f *Finding, c *call) {
	var earlier, beside []*call
	for i := range s.calls {
		switch other := &s.calls[i]; {
		case other == c || other.Start > ended(c):
		case end(other) < c.Start:
			earlier = append(earlier[max(0, len(earlier)+1-mostEarlier):], other)
		default:
			beside = append(beside[max(0, len(beside)+1-mostOverlapping):], other)
		}
	}
	show := func(c *call) Call {
		return Call{Line: c.Line, ReturnLine: int(c.In.returnLine), Thread: c.Client, Text: s.describe(*c)}
	}
	f.Call = new(show(c))
	for _, other := range slices.Concat(earlier, beside) {
		shown := show(other)
		shown.Overlaps = end(other) >= c.Start
		f.Context = append(f.Context, shown)
	}
	slices.SortFunc(f.Context, func(a, b Call) int { return a.Line - b.Line })
}

// objection returns a departure if what stops c is that the race model's
// environment would never make it, and not what the game made of it.
func (v verdict) objection(c *call) *departure {
	reason, everywhere, fits := "", true, false
	for _, w := range v.Before {
		objection := w.objection(&c.In)
		if objection == "" {
			everywhere = false
			continue
		}
		reason = cmp.Or(reason, objection)
		v.stepper.outcomes(w, &c.In, func(o *outcome) {
			if v.stepper.differences(o, &c.In) == 0 {
				reason, fits = objection, true
			}
		})
	}
	if reason == "" || !everywhere && !fits {
		return nil
	}
	return &departure{call: c, reason: fmt.Sprintf("the race model never has this %s, since %s", c.In.event, reason)}
}

// A miss is an outcome that the log contradicts.
type miss struct {
	outcome
	wrong fieldSet
}

// explain says what the nearest outcomes of c would have shown, and why.
func (v verdict) explain(f *Finding, c *call) {
	s, d := *v.stepper, &c.In
	var passage *race.Passage
	s.watch = func() game.Watcher {
		passage = new(race.Passage)
		return passage.Watcher()
	}
	var nearest []miss
	var way *race.Passage // of the first of them
	for _, w := range v.Before {
		if w.objection(d) != "" {
			continue
		}
		s.outcomes(w, d, func(o *outcome) {
			m := miss{*o, s.differences(o, d)}
			if len(nearest) == 0 || s.distance(m.wrong) < s.distance(nearest[0].wrong) {
				nearest, way = []miss{m}, passage
			} else if m.wrong == nearest[0].wrong {
				nearest = append(nearest, m)
			}
		})
	}
	if len(nearest) == 0 {
		f.note("No earlier %s made a move that this can be the result of.", d.event.move())
		return
	}
	for id := range s.fields {
		if id := fieldID(id); nearest[0].wrong.has(id) {
			f.Differences = append(f.Differences, Difference{s.fields[id].name, s.stated(d, id), s.expected(nearest, id)})
		}
	}
	f.Because = s.reasons(&nearest[0], cmp.Or(way, new(race.Passage)))
	if s.reading == coarse {
		f.note("Not every frame states the clock, so an earlier call may be at fault too.")
	}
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
func (s *stepper) reasons(m *miss, way *race.Passage) []Reason {
	var all []Reason
	add := func(n model.Note) {
		if r := (Reason{style.Place(n.Span).String(), n.Text}); !slices.Contains(all, r) {
			all = append(all, r)
		}
	}
	for id, f := range s.fields {
		if !m.wrong.has(fieldID(id)) {
			continue
		}
		for _, gate := range f.gates {
			i := slices.IndexFunc(way.Gates, func(r race.Reading) bool { return r.Gate == gate })
			if f.name == gatePrefix+s.policy.Output(gate).Name {
				add(s.policy.Output(gate).Explain(new(m.view.Facts())))
			} else if i >= 0 {
				add(s.policy.Output(gate).Explain(&way.Gates[i].Facts))
			}
		}
	}
	for _, visit := range way.Steps {
		if visit.Fate == game.Stopped {
			add(visit.Note())
		}
	}
	return all
}
