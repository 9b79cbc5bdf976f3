package diff

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/policy"
)

// Weakenings returns the edits that loosen the check itself: narrowed
// assumptions, changed promises, invariants that are removed, edited or
// bypassed, and new waivers. Each has another Subject. With features, there are also new
// denials and excuses, and each change in the meaning of the spec that does more than add.
func (c *Comparison) Weakenings() []Edit {
	edits := Narrowed(c.old.Policy, c.new.Policy)
	for _, e := range c.numbers() {
		if tableOf(e.Subject) == policy.PromiseTable {
			e.Message += " That moves what the properties demand."
			edits = append(edits, e)
		}
	}
	if c.features != nil {
		return append(edits, c.featureWeakenings()...)
	}
	edits = append(edits, c.invariantWeakenings()...)
	for _, w := range c.new.Waivers {
		key := policy.WaiverTable + "." + w.Mutant
		if _, known := c.old.Find(key); !known {
			edits = append(edits, c.edit("waiver", key, "A new waiver lets the mutant %q survive.", w.Mutant))
		}
	}
	return edits
}

func (c *Comparison) invariantWeakenings() (edits []Edit) {
	changed := c.invariants()
	for _, old := range c.old.Invariants {
		new := find(c.new.Invariants, old.Name)
		i := slices.IndexFunc(changed, func(e Edit) bool { return e.Subject == policy.InvariantTable+"."+old.Name })
		if i >= 0 && !c.onlyStricter(old, new) && !c.onlyRewired(old, new) {
			edits = append(edits, changed[i])
		} else if e, lost := c.lostHold(old, new); lost {
			edits = append(edits, e)
		}
	}
	return edits
}

// Narrowed returns an Edit for each assumption under which the candidate faces
// less than the base.
func Narrowed(base, candidate *policy.Policy) []Edit {
	c := Comparison{new: &side{Policy: candidate}}
	var edits []Edit
	for _, s := range words.Settings {
		if tableOf(s.Key) == policy.AssumeTable && s.Number(candidate) < s.Number(base) {
			edits = append(edits, c.edit("number", s.Key, "%s narrows from %s to %s, so the proof covers less.", s.Key, s.Value(base), s.Value(candidate)))
		}
	}
	return edits
}

// onlyStricter reports whether an invariant kept its words, and its helper gates
// make it forbid all that it did.
func (c *Comparison) onlyStricter(old, new *policy.Gate) bool {
	return new != nil && old.Expr.String() == new.Expr.String() && keepsStart(old, new) &&
		deltaOf(c.old.claim(old), c.new.claim(new)).allowed.Never()
}

// onlyRewired reports whether an invariant kept its words and its truth table in a
// game that decides as it did, as when a helper and a gate of the game that are
// equal swap which is written in terms of the other.
func (c *Comparison) onlyRewired(old, new *policy.Gate) bool {
	return new != nil && old.Expr.String() == new.Expr.String() && len(c.outputs)+len(c.events) == 0 &&
		c.old.cond(old.Expr.Cond).Equal(new.Expr.Cond)
}

// lostHold reports whether an invariant that says what it did has lost its hold
// on the game: a latch in it is written otherwise, or a decision has come loose
// from something that it speaks of.
func (c *Comparison) lostHold(old, new *policy.Gate) (Edit, bool) {
	facts := c.old.claim(old).Support()
	if c.old.claim(old).TooLarge() {
		facts = allFacts
	}
	if event, latch := c.rewritten(c.old.latchesIn(facts)); event != nil {
		e := c.invariant(new, "depends on the latch %s, which %s now writes otherwise.", latch, event.Name)
		if i := slices.IndexFunc(flatten(event), c.new.writing(latch)); i >= 0 {
			at := flatten(event)[i].Text.Span()
			e.At = &at
		}
		return e, true
	}
	return c.bypassed(old, new)
}
