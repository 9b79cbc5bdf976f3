package packed

import (
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/lang"
	"github.com/latebrake-tools/modelcheck/internal/lang/bdd"
)

// A cell is where one scalar lies. None spans two words.
type cell struct {
	word  int32
	shift uint8
	mask  uint64 // before the shift
	// flip is the ordinal that is stored as 0, since effects are zero before a step.
	flip  uint64
	codec *codec
}

func (c *cell) get(s State) uint64 { return s[c.word]>>(c.shift&63)&c.mask ^ c.flip }

func (c *cell) put(s State, ordinal uint64) {
	s[c.word] = s[c.word]&^(c.mask<<(c.shift&63)) | (ordinal^c.flip)<<(c.shift&63)
}

// A block is the cells of a variable, the last index counting fastest.
type block struct {
	first, n int
	indexes  []*lang.Type
	scalar   *lang.Type
}

// A pendingSet is the results of a late call that can still be delivered. Each block has
// a bit for each combination of arguments and outcome. Those that cannot matter are nil.
type pendingSet struct {
	results [2][2]*block // by whether a result is stale, and whether it is the latest
	again   *block       // the latest has been delivered; only for a fair call
}

// A layout says where everything lies in a [State]. It goes by names, so that the order
// of a file does not change the states that a proof record hashes.
type layout struct {
	symbols
	shape     shape
	cells     []cell
	blocks    []*block
	variables map[*lang.Variable]*block
	pending   map[*lang.Call]*pendingSet
	did       map[string]*block // an effect for each event that did asks about
	// idle, if not nil, is a bit that a fair step flips if it changes nothing else. The search's
	// fairness counts only steps that change the state. Without the bit it would assume that
	// a call gets a useful answer in the end, and that an event comes when the design heeds it.
	// In a guest, which cannot see all that changes, every fair step flips it.
	idle *block

	hostEffects bdd.Vars // those of the host's facts that are

	used []int // the bits taken of each word of the part that is being filled
}

var boolType = &lang.Type{Kind: lang.Boolean}

func layOut(m *lang.Machine) *layout {
	l := &layout{
		symbols:   symbols{numbers: map[string]int64{}},
		variables: map[*lang.Variable]*block{}, pending: map[*lang.Call]*pendingSet{}, did: map[string]*block{},
	}
	for _, t := range m.Types {
		l.add(t.Type)
	}
	for _, v := range m.Variables {
		l.add(v.Type)
	}
	for _, call := range m.Calls {
		l.add(call.Outcomes)
	}

	largest := shapes[len(shapes)-1]
	l.placeVariables(m, false, largest.stored)
	l.placePending(m, largest.stored)
	stored, firstEffect := len(l.used), len(l.cells)
	l.used = nil
	l.placeVariables(m, true, largest.effects)
	for _, name := range m.Asked {
		l.did[name] = l.place(firstDeclaration(m), nil, boolType, largest.effects)
	}
	l.shape = shapes[slices.IndexFunc(shapes, func(s shape) bool { return s.stored >= stored && s.effects >= len(l.used) })]
	if m.Host != nil {
		l.shape = shape{stored, len(l.used) + factWords}
		l.placeFacts(m.Host)
	}
	for i := firstEffect; i < len(l.cells); i++ {
		l.cells[i].word += int32(l.shape.stored)
	}
	return l
}

// factWords is how many words end a guest's effects, and hold the host's facts.
const factWords = bdd.Before / 64

func (l *layout) placeFacts(host *lang.Host) {
	for _, v := range host.Variables {
		l.hostEffects.Add(v.Fact.Var, v.Fact.Effect)
		l.variables[v] = &block{first: len(l.cells), n: 1, scalar: boolType}
		l.cells = append(l.cells, cell{word: int32(len(l.used) + int(v.Fact.Var/64)), shift: uint8(v.Fact.Var % 64), mask: 1, codec: l.codec(boolType)})
	}
}

// firstDeclaration takes the blame if a hidden bit has no room.
func firstDeclaration(m *lang.Machine) lang.Declaration {
	if len(m.Events) > 0 {
		return m.Events[0].Declaration
	}
	return m.Variables[0].Declaration // a policy has the host's effects at least
}

func (l *layout) placeVariables(m *lang.Machine, effects bool, words int) {
	for _, v := range slices.SortedFunc(slices.Values(m.Variables), func(a, b *lang.Variable) int { return strings.Compare(a.Name, b.Name) }) {
		if effects != (v.Table == lang.EffectTable) {
			continue
		}
		var indexes []*lang.Type
		for t := v.Type; t.Kind == lang.Array; t = t.Elem {
			indexes = append(indexes, t.Index)
		}
		l.variables[v] = l.place(v.Declaration, indexes, v.Type.Scalar(), words)
	}
}

func (l *layout) placePending(m *lang.Machine, words int) {
	mayIdle := slices.ContainsFunc(m.Events, func(e *lang.Event) bool {
		return e.Fair == "strong" || e.Fair != "" && (m.Calls != nil || m.Host != nil)
	})
	for _, call := range slices.SortedFunc(slices.Values(m.Calls), func(a, b *lang.Call) int { return strings.Compare(a.Name, b.Name) }) {
		if !call.Late {
			continue
		}
		set := new(pendingSet)
		for stale := range 1 + bit(call.Tagged) {
			for latest := range 1 + bit(call.TracksLatest) {
				set.results[stale][latest] = l.place(call.Declaration, append(typesOf(call.Args), call.Outcomes), boolType, words)
			}
		}
		if call.Fair != "" {
			set.again, mayIdle = l.place(call.Declaration, nil, boolType, words), true
		}
		l.pending[call] = set
	}
	if mayIdle && (m.Host != nil || slices.ContainsFunc(m.Promises, func(p *lang.Promise) bool { return p.To != nil })) {
		l.idle = l.place(firstDeclaration(m), nil, boolType, words)
	}
}

// place gives each cell of a block the first word with room for it.
func (l *layout) place(d lang.Declaration, indexes []*lang.Type, scalar *lang.Type, words int) *block {
	tooLarge := func() {
		refuse(d.At, "with %s, the machine needs more than %d bits for its state or %d for its effects; use smaller ranges and arrays",
			d.Key(), 64*shapes[len(shapes)-1].stored, 64*shapes[len(shapes)-1].effects)
	}
	n, fits := combinations(indexes, 64*words)
	if !fits {
		tooLarge()
	}
	b, c := &block{len(l.cells), n, indexes, scalar}, l.codec(scalar)
	width, word := max(1, c.width()), 0
	for range n {
		for word < len(l.used) && l.used[word]+width > 64 {
			word++
		}
		if word == words {
			tooLarge()
		} else if word == len(l.used) {
			l.used = append(l.used, 0)
		}
		l.cells = append(l.cells, cell{word: int32(word), shift: uint8(l.used[word]), mask: 1<<width - 1, codec: c})
		l.used[word] += width
	}
	l.blocks = append(l.blocks, b)
	return b
}

func (l *layout) cellsOf(b *block) []cell { return l.cells[b.first : b.first+b.n] }

func (l *layout) newState() State { return make(State, l.shape.stored+l.shape.effects) }

// combinations returns how many there are of one value of each type, if that is at most limit.
func combinations(types []*lang.Type, limit int) (n int, fits bool) {
	n = 1
	for _, t := range types {
		if t.Size() > int64(limit/n) {
			return 0, false
		}
		n *= int(t.Size())
	}
	return n, true
}

// ordinals returns the i-th of those combinations.
func ordinals(types []*lang.Type, i int) []uint64 {
	all := make([]uint64, len(types))
	for k, t := range slices.Backward(types) {
		all[k], i = uint64(i%int(t.Size())), i/int(t.Size())
	}
	return all
}

func typesOf(locals []lang.Local) []*lang.Type {
	types := make([]*lang.Type, len(locals))
	for i, local := range locals {
		types[i] = local.Type
	}
	return types
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
