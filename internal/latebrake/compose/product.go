package compose

// This file runs one observer beside the core's classes.
//
// What the observer does in a step depends only on its own variables, the step's label, and the
// answers to its calls. So that is worked out once, by the real race of its cone, on one step
// of the core that has the label.

import (
	"context"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/latebrake-tools/modelcheck/internal/bisim"
	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/values/memo"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/model/race"
)

type productState struct {
	// Own is the number of the observer's words. In an initial state, Start is one more than its index
	// if the state must be judged by itself.
	Class, Own, Start uint32
	Idle              bool           // flips at each fair step, which then counts as taken
	Effects           packed.Effects `model:"effect"`
}

type product struct {
	*view
	part *part
	// variants has, for each action of the core, those of the part that differ from it only in
	// the answers to the observer's calls. private has the actions that the core lacks.
	variants [][]variant
	private  []int

	colours []uint32 // by class
	moves   [][]move // by slot, and then by class
	fair    []model.Fairness
	columns []column

	words    memo.Numbers[packed.State]
	outcomes memo.Table[[2]uint32, outcome]       // by column and Own
	memories memo.Table[[2]uint32, packed.Memory] // by colour and Own
}

type variant struct {
	action  int
	answers string
}

// A move is a step from a class. The zero move is none.
type move struct{ column, to uint32 }

// A column is a kind of step, with a state of the core and an action of the part that make one.
type column struct {
	kind
	state  uint32
	action int
}

// A kind has a step's label and the observer's answers, or else a state's colour and a private action.
type kind struct {
	label   uint32
	answers string
	private int // one more than the action
}

type outcome struct {
	enabled bool
	own     uint32
	effects packed.Effects
}

func newProduct(ctx context.Context, g *graph, k int, observer *part) (*product, error) {
	v, err := g.viewOf(ctx, k)
	if err != nil {
		return nil, err
	}
	q := &product{view: v, part: observer, columns: make([]column, 1)}
	q.sortActions()
	columns, slots := map[kind]uint32{}, map[model.Fairness][]int{}
	var met bisim.EdgeSet
	scratch := new(race.State)
	for class := range v.classes.First {
		state, used := v.first(class), map[model.Fairness]int{}
		add := func(k kind, action int, to uint32) {
			if columns[k] == 0 {
				columns[k], q.columns = uint32(len(q.columns)), append(q.columns, column{k, state, action})
			}
			var fair model.Fairness
			if g.timed[v.observer] {
				fair = observer.machine.Actions[action].Fair
			}
			if used[fair] == len(slots[fair]) {
				slots[fair], q.fair, q.moves = append(slots[fair], len(q.moves)), append(q.fair, fair), append(q.moves, make([]move, len(v.classes.First)))
			}
			q.moves[slots[fair][used[fair]]][class] = move{columns[k], to}
			used[fair]++
		}
		q.colours = append(q.colours, v.colourOf(g.states[state].Own))
		met.Clear(len(q.variants))
		for a, variants := range q.variants {
			to, did, enabled := g.step(state, &g.core.machine.Actions[a], scratch)
			if enabled && met.Add(bisim.NewEdge(v.labelOf(did), v.classOf(to))) {
				for _, each := range variants {
					add(kind{label: v.labelOf(did), answers: each.answers}, each.action, v.classOf(to))
				}
			}
		}
		for _, action := range q.private {
			add(kind{label: q.colours[class], private: action + 1}, action, uint32(class))
		}
	}
	return q, nil
}

func (q *product) sortActions() {
	core, indexes := q.core, map[string]int{}
	for i, a := range core.machine.Actions {
		indexes[a.Name] = i
	}
	q.variants = make([][]variant, len(indexes))
	for i, a := range q.part.machine.Actions {
		if !core.Cone.HasHappening(a.Event.Name) {
			q.private = append(q.private, i)
			continue
		}
		answers, rest := core.ParseAnswers(a.Event.Args)
		cores := slices.DeleteFunc(slices.Clone(answers), func(a packed.Answer) bool { return !core.Cone.HasHappening(a.Call.Name) })
		own := slices.DeleteFunc(answers, func(a packed.Answer) bool { return core.Cone.HasHappening(a.Call.Name) })
		if k, known := indexes[model.Event{Name: a.Event.Name, Args: append(rest, cores.Arguments()...)}.String()]; known {
			q.variants[k] = append(q.variants[k], variant{i, own.String()})
		}
	}
}

// ownOf returns the number of the observer's words in a state of the part.
func (q *product) ownOf(s *race.State) uint32 {
	words := q.part.Within(q.part.Words(s.Own))
	for i, word := range q.core.Within(words) {
		words[i] &^= word
	}
	return q.words.Of(words.Append(nil), func() packed.State { return words })
}

// joined returns the state of the part that has one of the core, and the observer's words.
func (q *product) joined(state, own uint32) race.State {
	s := q.states[state]
	words := slices.Clone(*q.words.At(own))
	for i, word := range q.core.Words(s.Own) {
		words[i] |= word
	}
	return q.part.model.With(s, words)
}

func hash(key [2]uint32) uint64 { return memo.Mix(memo.Mix(0, uint64(key[0])<<32|uint64(key[1])), 0) }

func (q *product) outcome(column, own uint32) *outcome {
	key := [2]uint32{column, own}
	if known := q.outcomes.Find(hash(key), &key); known != nil {
		return known
	}
	var made outcome
	s, a := q.joined(q.columns[column].state, own), &q.part.machine.Actions[q.columns[column].action]
	if made.enabled = a.When(&s); made.enabled {
		a.Do(&s)
		made.own, made.effects = q.ownOf(&s), s.Effects.Own
	}
	return q.outcomes.Add(hash(key), key, made)
}

// own is [race.Own] for a state of the product.
func (q *product) own(s *productState) (packed.Memory, packed.Effects) {
	if s.Start > 0 {
		return q.part.machine.Init[s.Start-1].Own, s.Effects
	}
	key := [2]uint32{q.colours[s.Class], s.Own}
	known := q.memories.Find(hash(key), &key)
	if known == nil {
		known = q.memories.Add(hash(key), key, q.joined(q.first(int(s.Class)), s.Own).Own)
	}
	return *known, s.Effects
}

func (q *product) machine() model.Machine[productState] {
	m := model.Machine[productState]{Name: race.Name, Fields: []model.Field[productState]{}}
	// A promise that an initial state settles reads more there than a colour holds.
	bySelf := slices.ContainsFunc(q.part.Properties, (*packed.Property).SettledAtStart)
	for i := range q.part.machine.Init {
		s := productState{Class: q.classOf(q.start(i)), Own: q.ownOf(&q.part.machine.Init[i])}
		if bySelf {
			s.Start = uint32(i + 1)
		}
		m.Init = append(m.Init, s)
	}
	for slot, moves := range q.moves {
		_, isFair := q.fair[slot].Group()
		m.Actions = append(m.Actions, model.Action[productState]{
			Name: strconv.Itoa(slot), Fair: q.fair[slot],
			When: func(s *productState) bool {
				return moves[s.Class].column != 0 && q.outcome(moves[s.Class].column, s.Own).enabled
			},
			Do: func(s *productState) {
				made := q.outcome(moves[s.Class].column, s.Own)
				*s = productState{Class: moves[s.Class].to, Own: made.own, Idle: s.Idle != isFair, Effects: made.effects}
			},
		})
	}
	return m
}

// start returns the number of the core's initial state with an index.
func (q *product) start(init int) uint32 { return *q.slot(&q.core.machine.Init[init]) - 1 }

func (q *product) appendKey(key []byte, s *productState) []byte {
	key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(s.Class)), uint64(s.Start))
	return strconv.AppendBool(q.words.At(s.Own).Append(key), s.Idle)
}
