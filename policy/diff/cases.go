package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
	"github.com/latebrake-tools/modelcheck/policy"
)

// maxCases is the most alternatives that are spelt out for one condition.
const maxCases = 4

// A delta is how a condition changed.
type delta struct{ allowed, denied policy.Cond }

func deltaOf(from, to policy.Cond) delta { return delta{to.And(from.Not()), from.And(to.Not())} }

// words returns the phrase that fits: the condition holds in more cases, in
// fewer, or in others.
func (s delta) words(more, fewer, others string) string {
	switch {
	case s.denied.Never():
		return more
	case s.allowed.Never():
		return fewer
	}
	return others
}

// explain returns a line for each case that is newly allowed or newly denied.
func (c *Comparison) explain(s delta) []string {
	return append(c.cases("newly allowed: ", s.allowed), c.cases("newly denied: ", s.denied)...)
}

type literal struct {
	fact policy.Fact
	on   bool
}

// cases writes target as expressions of which at least one holds.
func (c *Comparison) cases(label string, target policy.Cond) []string {
	var lines []string
	found, whole := cover(target, maxCases)
	for _, literals := range found {
		lines = append(lines, label+cmp.Or(strings.Join(c.written(literals), " && "), "always"))
	}
	if !whole {
		lines = append(lines, label+"further cases, too many to list")
	}
	return lines
}

// Forbidden returns up to most of the cases that an invariant of the base rules out,
// however it is spelt. Each lists terms that all hold, such as "!in_menu" and
// "before(sample)", in the names of [Comparison.Base]. With features, ask [Comparison.Plain].
func (c *Comparison) Forbidden(invariant string, most int) [][]string {
	g := find(c.old.Invariants, invariant)
	if g == nil {
		return nil
	}
	var cases [][]string
	found, _ := cover(c.old.claim(g).Not().And(possibleStep), most)
	for _, literals := range found {
		cases = append(cases, c.written(literals))
	}
	return cases
}

// Base returns the base, with the candidate's name for each latch that is only renamed.
func (c *Comparison) Base() *policy.Policy { return c.old.Policy }

// cover returns up to most cases of target, and whether they make up all of it. None
// has a fact that it could do without.
func cover(target policy.Cond, most int) (cases [][]literal, whole bool) {
	outside := possibleStep.And(target.Not())
	for rest := target; !rest.Never(); {
		if rest.TooLarge() || len(cases) == most {
			return cases, false
		}
		literals := example(rest)
		// Negated facts go first, so that guard_verified stands for its three opposites.
		for _, on := range []bool{false, true} {
			for i := len(literals) - 1; i >= 0; i-- {
				if fewer := slices.Delete(slices.Clone(literals), i, i+1); literals[i].on == on && all(fewer).And(outside).Never() {
					literals = fewer
				}
			}
		}
		cases, rest = append(cases, literals), rest.And(all(literals).Not())
	}
	return cases, true
}

// example returns the values of a short path on which c holds.
func example(c policy.Cond) []literal {
	return bdd.Fold(c, nil, []literal{}, func(v policy.Fact, low, high []literal) []literal {
		if low == nil || high != nil && len(high) <= len(low) {
			return append([]literal{{v, true}}, high...)
		}
		return append([]literal{{v, false}}, low...)
	})
}

func all(literals []literal) policy.Cond {
	c := bdd.Const(true)
	for _, l := range literals {
		c = c.And(bdd.If(bdd.Is(l.fact), bdd.Const(l.on), bdd.Const(!l.on)))
	}
	return c
}

func (c *Comparison) written(literals []literal) []string {
	var terms []string
	for _, l := range literals {
		name := c.new.name(l.fact)
		if v := l.fact % bdd.Before; v >= firstSpareLatch && v < firstOutput {
			name = c.old.name(l.fact)
		}
		if !l.on {
			name = "!" + name
		}
		terms = append(terms, name)
	}
	return terms
}
