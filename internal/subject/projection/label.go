package projection

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/model"
)

const (
	mostLines  = 10 // of an edge's label
	mostFirsts = 8  // first arguments that a label lists
	lineLength = 28 // bytes after which a label breaks its line
)

// A variant is the arguments of one action, as its name has them.
type variant []string

func (v variant) String() string { return strings.Join(v, ",") }

// has reports whether each argument is among v's later ones.
func (v variant) has(arguments ...string) bool {
	return !slices.ContainsFunc(arguments, func(a string) bool { return !slices.Contains(v[1:], a) })
}

// A labeller names sets of one machine's actions.
type labeller struct {
	events   map[string]model.Event // by action
	variants map[string][]variant   // by event
}

func newLabeller(events map[string]model.Event) labeller {
	return labeller{events, variantsOf(events, maps.Keys(events))}
}

// variantsOf groups the actions that have arguments by their event.
func variantsOf(events map[string]model.Event, actions iter.Seq[string]) map[string][]variant {
	variants := map[string][]variant{}
	for action := range actions {
		var v variant
		for _, arg := range events[action].Args {
			v = append(v, arg.Text)
		}
		if name := events[action].Name; v != nil {
			variants[name] = append(variants[name], v)
		}
	}
	return variants
}

// merge returns the lines of a label that names the event of several actions once.
func (l labeller) merge(actions []string) []string {
	some := variantsOf(l.events, slices.Values(actions))
	var lines []string
	for _, action := range actions {
		switch e := l.events[action]; {
		case len(e.Args) == 0:
			lines = append(lines, action)
		case some[e.Name] != nil:
			lines = append(lines, wrap(e.Name+"("+describe(some[e.Name], l.variants[e.Name])+")")...)
			delete(some, e.Name)
		}
	}
	if len(lines) > mostLines {
		lines = append(lines[:mostLines-1], "and more")
	}
	return lines
}

// describe sums up some of an event's variants: "*" for all of them, a short
// list, or else their first arguments and those that they all have.
func describe(some, all []variant) string {
	texts := make([]string, len(some))
	for i, v := range some {
		texts[i] = v.String()
	}
	switch listed := strings.Join(texts, " | "); {
	case len(some) > 1 && len(some) == len(all):
		return "*"
	case len(some) == 1 || len(listed) <= lineLength:
		return listed
	}
	firsts := firstArguments(some)
	if len(firsts) > mostFirsts {
		return fmt.Sprintf("%d of %d", len(some), len(all))
	}
	shared := slices.DeleteFunc(slices.Clone(some[0][1:]), func(argument string) bool {
		return slices.ContainsFunc(some, func(v variant) bool { return !v.has(argument) })
	})
	peers := slices.DeleteFunc(slices.Clone(all), func(v variant) bool { return !v.has(shared...) })
	parts := append([]string{strings.Join(firsts, " | ")}, shared...)
	if len(firsts) > 1 && len(firsts) == len(firstArguments(peers)) {
		parts[0] = "*"
	}
	if slices.ContainsFunc(some, func(v variant) bool { return len(v) > len(parts) }) {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}

func firstArguments(variants []variant) []string {
	var firsts []string
	seen := map[string]bool{}
	for _, v := range variants {
		if !seen[v[0]] {
			firsts, seen[v[0]] = append(firsts, v[0]), true
		}
	}
	return firsts
}

// wrap breaks a label between its alternatives.
func wrap(label string) []string {
	lines := []string{""}
	for piece := range strings.SplitAfterSeq(label, " | ") {
		if last := &lines[len(lines)-1]; *last == "" || len(*last)+len(piece) <= lineLength+len(" | ") {
			*last += piece
		} else {
			*last, lines = strings.TrimSuffix(*last, " "), append(lines, piece)
		}
	}
	return lines
}
