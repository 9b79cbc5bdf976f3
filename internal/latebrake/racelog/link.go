package racelog

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
	"github.com/latebrake-tools/modelcheck/internal/tools/audit"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/rules"
)

// links is what a session's calls show when they are taken together.
type links struct {
	pawns      []pawnLife // pawn ID i is at i-1
	firstPawns []uint32   // those that the game may have begun with
	mostPawns  int        // alive at once
	// unnamed has, for each kind of move, the time after which no result that
	// could be of any attempt is left.
	unnamed map[event]int64
	// readsAddresses: the policy can tell pawns apart by their addresses.
	readsAddresses bool
	// departure is the first of the session, if there is one.
	departure *departure
}

type pawnLife struct {
	name, address label
	spawned       bool // the log has its beginning
	line          int
	from          int64
	destroyed     *call
}

// A departure is a call that shows the game outside the policy's assumptions.
type departure struct {
	call   *call
	reason string
	assume string // the assumption that would cover it, if there is one
}

// foldResults makes a result that is logged inside its move, on the same thread,
// a part of that call. The rest of the move's handler runs after it, so of what
// it says only the verdict holds for the whole.
func (s *session) foldResults() {
	last, previous := map[string]int{}, map[string]*call{}
	for i := range s.Calls {
		last[s.Calls[i].Client] = i
	}
	kept := s.Calls[:0]
	for i, c := range s.Calls {
		if outer := previous[c.Client]; outer != nil && isInside(&c, outer) && (!outer.Pending || last[c.Client] == i) {
			outer.In.stated |= 1<<lateField | c.In.stated&(1<<verifiedField)
			outer.In.truth |= c.In.truth & (1 << verifiedField)
			outer.In.attempt = cmp.Or(outer.In.attempt, c.In.attempt)
			if s.features != nil {
				s.features.NoteFolded(c.In.own)
			}
			delete(previous, c.Client)
			continue
		}
		kept = append(kept, c)
		previous[c.Client] = &kept[len(kept)-1]
	}
	s.Calls = kept
}

func isInside(inner, outer *call) bool {
	result, move := &inner.In, &outer.In
	return result.event.isResult() && move.event == result.event.move() && !move.is(lateField) &&
		(outer.Pending || !inner.Pending && inner.Out.ReturnLine < outer.Out.ReturnLine) &&
		(result.attempt == move.attempt || result.attempt == 0 || move.attempt == 0) &&
		(result.is(verifiedField) == move.is(verifiedField) || !result.has(verifiedField) || !move.has(verifiedField))
}

// An attempt names a move.
type attempt struct {
	move  event
	label label
}

// linkResults notes until when each move's result can arrive, and where the
// results first leave the assumptions.
func (s *session) linkResults() {
	s.unnamed = map[event]int64{}
	moves, lastResult := map[attempt]*call{}, map[attempt]int64{}
	inFlight := map[*call]int64{} // until when a move's result certainly is
	for i := range s.Calls {
		c := &s.Calls[i]
		d := &c.In
		if !d.event.isMove() && !d.event.isResult() {
			continue
		}
		key := attempt{d.event.move(), d.attempt}
		if assumed, name := s.mayBeLate(key.move); !assumed && (d.event.isResult() || s.showsLate(d)) {
			s.depart(c, name+"=true", "a result comes outside its %s call, and the policy assumes %s = false", key.move, name)
		}
		if d.event.isMove() {
			moves[key] = c
			continue
		}
		if until, known := lastResult[key]; !known || until < audit.Deadline(c) {
			lastResult[key] = audit.Deadline(c)
		}
		if move := moves[key]; move != nil && d.attempt != 0 {
			inFlight[move] = c.Start
		}
	}
	// A result whose attempt no move names can be that of any move that names none.
	for key, until := range lastResult {
		if before, known := s.unnamed[key.move]; (key.label == 0 || moves[key] == nil) && (!known || before < until) {
			s.unnamed[key.move] = until
		}
	}
	var flights []lifetime
	for i := range s.Calls {
		c := &s.Calls[i]
		switch d := &c.In; {
		case d.event.isMove() && d.attempt != 0:
			d.lastResult, d.matched = lastResult[attempt{d.event, d.attempt}]
			if until, known := inFlight[c]; known {
				flights = append(flights, lifetime{audit.Deadline(c), until, c})
			}
		case d.event.isResult():
			d.matched = d.attempt != 0 && moves[attempt{d.event.move(), d.attempt}] != nil
		}
	}
	if most, first := maxOverlap(flights, s.policy.Assume.Callbacks); first != nil {
		s.depart(first, fmt.Sprintf("callbacks=%d", most), "%d results come to be in flight at once, and the policy assumes at most %d", most, s.policy.Assume.Callbacks)
	}
}

// mayBeLate reports whether the policy assumes that a kind of move's result can be
// late, and names that assumption.
func (s *session) mayBeLate(move event) (bool, string) {
	if move == restart {
		return s.policy.Assume.LatePlacement, "late_placement"
	}
	return s.policy.Assume.LateRecovery, "late_recovery"
}

// showsLate reports whether a move says that it returned without its result.
func (s *session) showsLate(d *details) bool {
	if d.has(lateField) {
		return d.is(lateField)
	}
	if d.own != nil { // a feature may have kept it from moving at all
		teleported := fieldID(slices.IndexFunc(s.fields, func(f field) bool { return f.name == "teleported" }))
		if d.isOwn() || d.has(teleported) && !d.is(teleported) {
			return false
		}
	}
	return d.event == restart && d.has(guardField) && rules.Guard(d.numbers[guardField]) == rules.AwaitingPlacement &&
		s.policy.On(policy.OnPlacementResult).Reaches(policy.Acknowledge, policy.AssumePlaced)
}

func (s *session) depart(c *call, assume, format string, args ...any) {
	if s.departure == nil || c.Start < s.departure.call.Start {
		s.departure = &departure{c, fmt.Sprintf(format, args...), assume}
	}
}

// A lifetime is when something certainly exists, whatever the order of the calls.
type lifetime struct {
	from, until int64
	call        *call // that began it
}

// maxOverlap returns the most lifetimes that overlap, and the call that first makes
// them more than limit.
func maxOverlap(all []lifetime, limit int) (most int, first *call) {
	all = slices.DeleteFunc(all, func(l lifetime) bool { return l.from >= l.until })
	slices.SortStableFunc(all, func(a, b lifetime) int { return cmp.Compare(a.from, b.from) })
	ends := make([]int64, len(all))
	for i, l := range all {
		ends[i] = l.until
	}
	slices.Sort(ends)
	ended := 0
	for i, l := range all {
		for ends[ended] <= l.from {
			ended++
		}
		most = max(most, i+1-ended)
		if most > limit && first == nil {
			first = l.call
		}
	}
	return most, first
}

// linkPawns gives each pawn its ID. A name that is spawned again after its
// destroy is another pawn, and one that was never spawned has been there all along.
func (s *session) linkPawns() error {
	s.readsAddresses = readsAddresses(s.policy)
	ids := map[label]uint32{}
	create := func(p pawnLife) uint32 {
		s.pawns = append(s.pawns, p)
		ids[p.name] = uint32(len(s.pawns))
		return ids[p.name]
	}
	s.firstPawns = []uint32{create(pawnLife{name: s.Begin.pawn, address: s.Begin.address, spawned: true, line: s.Line, from: math.MinInt64})}
	for i := range s.Calls {
		c := &s.Calls[i]
		d := &c.In
		if !s.fields[pawnField].appliesTo(d.event) {
			continue
		}
		if d.pawn == 0 {
			return s.Errorf(c.Line, `%s needs the "pawn" that it is about`, d.event)
		}
		d.id = ids[d.pawn]
		if d.id == 0 || d.event == spawn && s.pawns[d.id-1].destroyed != nil {
			d.id = create(pawnLife{name: d.pawn, line: c.Line, from: audit.Deadline(c)})
		}
		p := &s.pawns[d.id-1]
		switch {
		case d.event == spawn && p.spawned:
			return s.Errorf(c.Line, "pawn %q has been alive since line %d; give each pawn its own name", s.labels[d.pawn], p.line)
		case d.address != 0 && p.address != 0 && d.address != p.address:
			return s.Errorf(c.Line, "pawn %q had the address %s before; give each pawn its own name", s.labels[d.pawn], s.labels[p.address])
		case p.destroyed != nil:
			p.destroyed.In.namedLater = true
		case d.event == destroy:
			p.destroyed = c
		}
		p.spawned, p.address = p.spawned || d.event == spawn, cmp.Or(p.address, d.address)
	}
	for i := range s.Calls { // a destroy may also take effect before an earlier possess that overlaps it
		if c := &s.Calls[i]; c.In.event == possess {
			if death := s.pawns[c.In.id-1].destroyed; death != nil && death.Start <= audit.Deadline(c) {
				death.In.namedLater = true
			}
		}
	}
	return s.countPawns()
}

func (s *session) countPawns() error {
	var lives []lifetime
	for i, p := range s.pawns {
		if s.readsAddresses && p.address == 0 && len(s.pawns) > 1 {
			return s.Errorf(p.line, `the policy reads same_address, so each pawn needs its "address"`)
		}
		if s.Begin.pawn == 0 && !p.spawned {
			s.firstPawns = append(s.firstPawns, uint32(i+1))
		}
		life := lifetime{from: p.from, until: math.MaxInt64}
		if p.destroyed != nil {
			life.until = p.destroyed.Start
		}
		lives = append(lives, life)
	}
	if len(s.firstPawns) > 1 { // the first may be one of the others
		lives = lives[1:]
	}
	s.mostPawns, _ = maxOverlap(lives, math.MaxInt)
	return nil
}

// pawn returns the pawn with an ID. It has an address only if that can matter.
func (s *session) pawn(id uint32) game.Pawn {
	if !s.readsAddresses {
		return game.Pawn{ID: id}
	}
	return game.Pawn{ID: id, Address: uint32(s.pawns[id-1].address)}
}

func readsAddresses(p *policy.Policy) bool {
	inGate := func(g *policy.Gate) bool {
		facts := g.Expr.Cond.Support()
		return facts.Has(policy.SameAddress)
	}
	inHandler := func(h *policy.Handler) bool { return game.Reads(h, policy.SameAddress) }
	if f := p.Features; f != nil { // whose outline may have lost it
		var gates []*lang.Expr
		for _, gate := range f.Machine.Gates {
			gates = append(gates, gate.Expr)
		}
		return slices.ContainsFunc([]policy.Facts{f.DesignReads, f.WorldReads, f.SettleReads, packed.FactsOf(gates...)}, func(read policy.Facts) bool { return read.Has(policy.SameAddress) })
	}
	return slices.ContainsFunc(p.Gates, inGate) || slices.ContainsFunc(p.Handlers, inHandler)
}
