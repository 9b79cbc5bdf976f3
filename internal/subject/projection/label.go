package projection

import (
	"fmt"
	"slices"
	"strings"
)

const (
	mostLines  = 10 // of an edge's label
	mostFirsts = 8  // first arguments that a label lists
	lineLength = 28 // bytes after which a label breaks its line
)

// split takes "restart(refused)" apart. A name of another form is its own family.
func split(action string) (family, arguments string) {
	if family, rest, found := strings.Cut(action, "("); found && strings.HasSuffix(rest, ")") {
		return family + "(", strings.TrimSuffix(rest, ")")
	}
	return action, ""
}

// merge returns the lines of a label that names each family of actions once.
// variants holds the arguments of all the machine's actions, by family.
func merge(actions []string, variants map[string][]string) []string {
	var families []string
	arguments := map[string][]string{}
	for _, action := range actions {
		family, argument := split(action)
		if arguments[family] == nil {
			families = append(families, family)
		}
		arguments[family] = append(arguments[family], argument)
	}
	var lines []string
	for _, family := range families {
		if strings.HasSuffix(family, "(") {
			lines = append(lines, wrap(family+describe(arguments[family], variants[family])+")")...)
		} else {
			lines = append(lines, family)
		}
	}
	if len(lines) > mostLines {
		lines = append(lines[:mostLines-1], "and more")
	}
	return lines
}

// describe sums up some of a family's variants: "*" for all of them, a short
// list, or else their first arguments and those that they all have.
func describe(some, all []string) string {
	switch listed := strings.Join(some, " | "); {
	case len(some) > 1 && len(some) == len(all):
		return "*"
	case len(some) == 1 || len(listed) <= lineLength:
		return listed
	}
	firsts := firstArguments(some)
	if len(firsts) > mostFirsts {
		return fmt.Sprintf("%d of %d", len(some), len(all))
	}
	shared := slices.DeleteFunc(strings.Split(some[0], ",")[1:], func(argument string) bool {
		return slices.ContainsFunc(some, func(v string) bool { return !has(v, argument) })
	})
	peers := slices.DeleteFunc(slices.Clone(all), func(v string) bool { return !has(v, shared...) })
	parts := append([]string{strings.Join(firsts, " | ")}, shared...)
	if len(firsts) > 1 && len(firsts) == len(firstArguments(peers)) {
		parts[0] = "*"
	}
	if slices.ContainsFunc(some, func(v string) bool { return strings.Count(v, ",") >= len(parts) }) {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}

// has reports whether each argument is among a variant's later ones.
func has(variant string, arguments ...string) bool {
	later := strings.Split(variant, ",")[1:]
	return !slices.ContainsFunc(arguments, func(a string) bool { return !slices.Contains(later, a) })
}

func firstArguments(variants []string) []string {
	var firsts []string
	seen := map[string]bool{}
	for _, v := range variants {
		if first, _, _ := strings.Cut(v, ","); !seen[first] {
			firsts, seen[first] = append(firsts, first), true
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
