package runlog

// This file works out what a session's calls show when they are taken together.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/cone"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/machine/standin"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
)

// A Session is a whole one, linked.
type Session struct {
	*Words
	// Fault is the first run-time error of the file that the search has met.
	Fault error

	triggers map[*happening][]*packed.Trigger
	fitting  map[string][]*packed.Trigger // see [Session.Triggers]
	// unlogged are quiet, and the session never names them, so they may happen at any time.
	unlogged []*happening
	stated   map[*term]bool
	folded   int // results of which more is said than can be compared
	// reused is an attempt that two late calls have, if any.
	reused string

	// named has the attempts that answers give, with no call where the record lacks "calls".
	// until has those that results give, each with the time after which none does.
	// loose has the calls with a result whose attempt is not named.
	named map[attempt]bool
	until map[attempt]int64
	loose map[*lang.Call]bool
}

type attempt struct {
	call *lang.Call
	name string
}

// NewSession returns one that is yet to be folded and linked.
func (w *Words) NewSession() *Session {
	return &Session{Words: w, stated: map[*term]bool{}, named: map[attempt]bool{}, until: map[attempt]int64{}, loose: map[*lang.Call]bool{}}
}

// Link notes what the calls state, and until when each attempt's result can come. details gives those of a call.
func Link[D any](s *Session, whole *audit.Session[D], details func(*D) *Details) {
	logged := map[*happening]bool{}
	for i := range whole.Calls {
		c := &whole.Calls[i]
		d := details(&c.In)
		logged[d.happening] = true
		for _, claim := range d.claims {
			if s.stated[claim.term] = true; claim.term == attemptTerm {
				s.named[attempt{s.callAt(d, int(claim.call)), claim.value}] = true
			}
		}
		if d.attempt != "" {
			key := attempt{d.happening.call, d.attempt}
			if until, known := s.until[key]; !known || until < audit.Deadline(c) {
				s.until[key] = audit.Deadline(c)
			}
		}
	}
	for key := range s.until {
		s.loose[key.call] = s.loose[key.call] || !s.isNamed(key)
	}
	for _, h := range s.happenings {
		if h.quiet && !logged[h] && (h.call == nil || h.call.Late) {
			s.unlogged = append(s.unlogged, h)
		}
	}
}

// callAt returns the call that a record lists at a place, or nil.
func (s *Session) callAt(d *Details, place int) *lang.Call {
	if list := d.find(namesTerm, wholeStep); list != nil {
		if names := strings.FieldsFunc(list.value, func(r rune) bool { return strings.ContainsRune("[,]", r) }); place < len(names) {
			return s.callNamed(names[place])
		}
	}
	return nil
}

func (s *Session) isNamed(a attempt) bool { return s.named[a] || s.named[attempt{nil, a.name}] }

// Fold makes a result that is logged inside a call which can lead to it, on the same thread,
// a part of that call. The rest of the caller runs after it, so only its arguments hold for the whole.
// runs gives the handlers that an event of a host's can start.
func Fold[D any](s *Session, whole *audit.Session[D], details func(*D) *Details, runs func(*D) []*lang.Procedure) {
	lastEvent, outermost, late := map[string]int{}, map[string]*audit.Operation[D]{}, map[attempt]bool{}
	for i := range whole.Calls {
		d := details(&whole.Calls[i].In)
		if !d.IsResult() {
			lastEvent[whole.Calls[i].Client] = i
		}
		s.noteLate(late, d)
	}
	// An earlier call's result can also come inside a call, whose answers then do not give its attempt.
	ofAnother := func(outer, d *Details) bool {
		return (late[attempt{d.happening.call, d.attempt}] || late[attempt{nil, d.attempt}]) &&
			!slices.ContainsFunc(outer.claims, func(c claim) bool { return c.term == attemptTerm && c.value == d.attempt })
	}
	kept := whole.Calls[:0]
	for i, c := range whole.Calls {
		outer, d := outermost[c.Client], details(&c.In)
		within := outer != nil && (outer.Pending && lastEvent[c.Client] < i || !outer.Pending && !c.Pending && c.Out.ReturnLine < outer.Out.ReturnLine)
		if within && d.IsResult() && !ofAnother(details(&outer.In), d) && s.canHold(details(&outer.In), runs(&outer.In), d) {
			caller := details(&outer.In)
			caller.inside = append(caller.inside, d)
			s.NoteFolded(d)
			continue
		}
		if kept = append(kept, c); !within {
			outermost[c.Client] = &kept[len(kept)-1]
		}
	}
	whole.Calls = kept
}

// noteLate adds the attempts that the answers of a call say are late.
func (s *Session) noteLate(late map[attempt]bool, d *Details) {
	for _, c := range d.claims {
		if c.term != attemptTerm {
			continue
		}
		if isLate := d.find(lateTerm, int(c.call)); isLate == nil || isLate.value != "true" {
			continue
		}
		a := attempt{s.callAt(d, int(c.call)), c.value}
		if late[a] && s.reused == "" && (a.call != nil || len(s.program.Machine.Calls) == 1) {
			s.reused = a.name
		}
		late[a] = true
	}
}

// NoteFolded is for a result that has been made a part of its call.
func (s *Session) NoteFolded(d *Details) {
	if slices.ContainsFunc(d.claims, func(c claim) bool { return c.section != inArgs }) {
		s.folded++
	}
}

// canHold reports whether a result can be one that came at once to a call that outer made.
func (s *Session) canHold(outer *Details, handlers []*lang.Procedure, result *Details) bool {
	reach := s.reachOf(handlers...)
	if outer.happening != nil {
		reach = outer.happening.reach
	}
	call := result.happening.call
	if !slices.Contains(reach.calls, call) {
		return false
	}
	if names := outer.find(namesTerm, wholeStep); names != nil && names.value == listOf(nil) {
		return false
	}
	if outer.find(countTerm, wholeStep) == nil {
		return true
	}
	for i := 0; fmt.Sprint(i) != outer.find(countTerm, wholeStep).value; i++ {
		late, name := outer.find(lateTerm, i), outer.find(attemptTerm, i)
		if (late == nil || late.value == "false") && (name == nil || result.attempt == "" || name.value == result.attempt) {
			return true
		}
	}
	return false
}

// Roots returns all that the session's records, and its begin, can depend on.
func (s *Session) Roots(begin *Details) cone.Roots {
	roots := cone.DesignRoots(s.program.Machine)
	for _, list := range s.sections {
		for _, t := range list.all {
			if v := t.variable; v != nil && (s.stated[t] || begin.find(t, wholeStep) != nil) {
				roots.Reads = append(roots.Reads, &lang.Expr{Kind: lang.FactExpr, Name: v.Name, Variable: v})
			}
		}
	}
	return roots
}

// Bind gives the session the triggers that the search takes.
func (s *Session) Bind(triggers []*packed.Trigger) {
	s.triggers, s.fitting = map[*happening][]*packed.Trigger{}, map[string][]*packed.Trigger{}
	for _, t := range triggers {
		h := s.happenings[slices.Index(s.Calls, t.Label.Name)]
		s.triggers[h] = append(s.triggers[h], t)
	}
}

// Triggers returns those that a call of the file's own can be, by its name and its arguments.
func (s *Session) Triggers(d *Details) []*packed.Trigger {
	key := d.happening.name
	for _, c := range d.claims {
		if c.section == inArgs {
			key += " " + c.name + "=" + c.value
		}
	}
	fitting, known := s.fitting[key]
	if !known {
		fitting = slices.DeleteFunc(slices.Clone(s.triggers[d.happening]), func(t *packed.Trigger) bool { return !d.hasArgs(valuesOf(t)) })
		s.fitting[key] = fitting
	}
	return fitting
}

// Candidates is [Session.Triggers] for an explanation, in which a result may have had other arguments.
func (s *Session) Candidates(d *Details) []*packed.Trigger {
	if d.IsResult() {
		return s.triggers[d.happening]
	}
	return s.Triggers(d)
}

// valuesOf returns the arguments of t, and last the outcome of a result.
func valuesOf(t *packed.Trigger) (values []string) {
	for _, arg := range standin.Args(t) {
		values = append(values, arg.Value)
	}
	return values
}

func (d *Details) hasArgs(values []string) bool {
	for i, t := range d.happening.args.all {
		if c := d.find(t, wholeStep); c != nil && c.value != values[i] {
			return false
		}
	}
	return true
}

// Unlogged returns the triggers that may happen at any time, unknown to the program.
func (s *Session) Unlogged() []*packed.Trigger {
	return s.unloggedWhere(func(*happening) bool { return true })
}

// Shown returns those of [Session.Unlogged] that a call would show: it states each input that they write.
func (s *Session) Shown(d *Details) []*packed.Trigger {
	unstated := func(v *lang.Variable) bool {
		return !slices.ContainsFunc(d.claims, func(c claim) bool { return c.variable == v })
	}
	return s.unloggedWhere(func(h *happening) bool {
		return h.reach.inputs != nil && !slices.ContainsFunc(h.reach.inputs, unstated)
	})
}

func (s *Session) unloggedWhere(wanted func(*happening) bool) (all []*packed.Trigger) {
	for _, h := range s.unlogged {
		if wanted(h) {
			all = append(all, s.triggers[h]...)
		}
	}
	return all
}

// mostShown bounds [Closure]. A search that it cuts short only leaves the matter to the next.
const mostShown = 1000

// Closure returns from, and states that next leads to in any number of steps.
func Closure[S any](from S, next func(S) []S, key func(S) string) []S {
	all, seen := []S{from}, map[string]bool{key(from): true}
	for i := 0; i < len(all) && len(all) < mostShown; i++ {
		for _, s := range next(all[i]) {
			if k := key(s); !seen[k] {
				all, seen[k] = append(all, s), true
			}
		}
	}
	return all
}
