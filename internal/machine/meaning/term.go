package meaning

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/big"
	"slices"
)

// A Sum is the SHA-256 of a normal form. The zero Sum is that of something absent.
type Sum [sha256.Size]byte

func (s Sum) String() string { return fmt.Sprintf("%x", s[:]) }

func (s Sum) compare(t Sum) int { return bytes.Compare(s[:], t[:]) }

// A term is an expression, a step or a declaration in normal form.
type term struct {
	op    string
	label string // a name or a type, or the numbers of a linear term
	args  []*term
	sum   Sum

	// partial is whether evaluating it may be a run-time error. Such a term is never
	// dropped, and never moved past a condition that may guard it.
	partial bool
	// reads and writes have a bit for each variable. They are shared, and never edited.
	reads, writes *big.Int
	calls         bool // it makes a call, which may read and write anything

	// A linear term is offset plus the sum of each argument times its factor.
	factors []int64
	offset  int64

	negation *term // once it is known
}

var noBits = new(big.Int)

func union(a, b *big.Int) *big.Int {
	switch {
	case b.Sign() == 0:
		return a
	case a.Sign() == 0:
		return b
	}
	return new(big.Int).Or(a, b)
}

func newTerm(op, label string, args ...*term) *term {
	t := &term{op: op, label: label, args: args, reads: noBits, writes: noBits}
	text := fmt.Appendf(nil, "%s %q", op, label)
	for _, arg := range args {
		text = append(text, arg.sum[:]...)
		t.partial, t.calls = t.partial || arg.partial, t.calls || arg.calls
		t.reads, t.writes = union(t.reads, arg.reads), union(t.writes, arg.writes)
	}
	t.sum = sha256.Sum256(text)
	return t
}

// failingIf marks a new term as partial if its own operation can fail.
func (t *term) failingIf(can bool) *term {
	t.partial = t.partial || can
	return t
}

func bySum(a, b *term) int { return a.sum.compare(b.sum) }

func sorted(terms ...*term) []*term { return slices.SortedFunc(slices.Values(terms), bySum) }

func truth(value bool) *term { return newTerm("literal", fmt.Sprint(value)) }

func (t *term) is(value bool) bool { return t.op == "literal" && t.label == fmt.Sprint(value) }

// not pushes a negation inward as far as it goes.
func not(t *term) *term {
	if t.negation != nil {
		return t.negation
	}
	switch t.op {
	case "literal":
		t.negation = truth(t.is(false))
	case "not":
		t.negation = t.args[0]
	case "and", "or":
		t.negation = junction(t.op == "or", mapped(t.args, not)...)
	case "negative": // n >= 0 is -n-1 < 0
		t.negation = negative(add(number(-1), t.args[0], -1))
	default:
		t.negation = newTerm("not", "", t)
	}
	return t.negation
}

func and(operands ...*term) *term { return junction(true, operands...) }
func or(operands ...*term) *term  { return junction(false, operands...) }

// junction returns a chain of && or of ||, whose unit is the value that decides nothing.
// Operands are sorted between those that are partial.
func junction(unit bool, operands ...*term) *term {
	op := "or"
	if unit {
		op = "and"
	}
	var flat, kept []*term
	for _, t := range operands {
		if t.op == op {
			flat = append(flat, t.args...)
		} else {
			flat = append(flat, t)
		}
	}
	seen, sortFrom := map[Sum]bool{}, 0
	for _, t := range flat {
		if t.is(!unit) {
			kept = append(kept[:sortFrom], t)
			break
		}
		if t.is(unit) || seen[t.sum] {
			continue
		}
		seen[t.sum], kept = true, append(kept, t)
		if t.partial {
			slices.SortFunc(kept[sortFrom:len(kept)-1], bySum)
			sortFrom = len(kept)
		}
	}
	slices.SortFunc(kept[sortFrom:], bySum)
	switch len(kept) {
	case 0:
		return truth(unit)
	case 1:
		return kept[0]
	}
	return newTerm(op, "", kept...)
}

// choice returns c ? a : b, for expressions and for steps.
func choice(op string, c, a, b *term) *term {
	switch {
	case c.is(true):
		return a
	case c.is(false):
		return b
	case bySum(not(c), c) < 0:
		return newTerm(op, "", not(c), b, a)
	}
	return newTerm(op, "", c, a, b)
}

func number(n int64) *term { return linear(nil, nil, n) }

func (t *term) isNumber() bool { return t.op == "linear" && len(t.args) == 0 }

func linear(args []*term, factors []int64, offset int64) *term {
	if len(args) == 1 && factors[0] == 1 && offset == 0 {
		return args[0]
	}
	t := newTerm("linear", fmt.Sprint(factors, offset), args...)
	t.factors, t.offset = factors, offset
	return t
}

// parts returns any number as a linear term's arguments, factors and offset.
func (t *term) parts() ([]*term, []int64, int64) {
	if t.op == "linear" {
		return t.args, t.factors, t.offset
	}
	return []*term{t}, []int64{1}, 0
}

// add returns a + times*b. An argument whose factor becomes 0 stays, since it may fail.
func add(a, b *term, times int64) *term {
	args, factors, offset := a.parts()
	args, factors = slices.Clone(args), slices.Clone(factors)
	more, moreFactors, moreOffset := b.parts()
	for j, arg := range more {
		i, found := slices.BinarySearchFunc(args, arg, bySum)
		if !found {
			args, factors = slices.Insert(args, i, arg), slices.Insert(factors, i, 0)
		}
		factors[i] += times * moreFactors[j]
	}
	return linear(args, factors, offset+times*moreOffset)
}

// negative returns n < 0.
func negative(n *term) *term {
	if n.isNumber() {
		return truth(n.offset < 0)
	}
	return newTerm("negative", "", n)
}

func less(a, b *term) *term { return negative(add(a, b, -1)) }

// sameNumber returns a == b.
func sameNumber(a, b *term) *term {
	difference := slices.MinFunc([]*term{add(a, b, -1), add(b, a, -1)}, bySum)
	if difference.isNumber() {
		return truth(difference.offset == 0)
	}
	return newTerm("zero", "", difference)
}

func mapped[T, U any](list []T, f func(T) U) []U {
	result := make([]U, len(list))
	for i, item := range list {
		result[i] = f(item)
	}
	return result
}
