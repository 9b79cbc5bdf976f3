package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/report"
)

// baseKey accepts a base that cannot be read or found.
const baseKey = "base"

// Keys returns what can be accepted for any source of a kind.
func Keys(kind *subject.Kind) []string {
	keys := []string{baseKey}
	for _, table := range kind.Spec {
		keys = append(keys, table.Keys...)
	}
	return keys
}

// fullKeys returns each of given with its table. A name alone will do if only
// one key has it.
func fullKeys(given []string, kind *subject.Kind, declared []subject.Declaration) ([]string, error) {
	known := Keys(kind)
	for _, d := range declared {
		if d.Key != "" && !slices.Contains(known, d.Key) {
			known = append(known, d.Key)
		}
	}
	var keys []string
	for _, name := range given {
		matches := slices.DeleteFunc(slices.Clone(known), func(key string) bool {
			_, short, _ := strings.Cut(key, ".")
			return short != name || name == ""
		})
		couldBeDeclared := slices.ContainsFunc(kind.Spec, func(t subject.Table) bool {
			return t.Keys == nil && strings.HasPrefix(name, t.Name+".")
		})
		switch {
		case slices.Contains(known, name), couldBeDeclared:
			keys = append(keys, name)
		case len(matches) == 1:
			keys = append(keys, matches[0])
		case len(matches) > 1:
			return nil, fmt.Errorf("--accept %q could be %s: give the one that you mean", name, strings.Join(matches, " or "))
		default:
			return nil, fmt.Errorf("--accept %q is no key of %s; %s", name, tableNames(kind, known), suggest.ListOr(name, known, "a gate without --accept names the key of each weakening"))
		}
	}
	return keys, nil
}

// tableNames reads "[a], [b] or [c]".
func tableNames(kind *subject.Kind, known []string) string {
	var names []string
	for _, table := range kind.Spec {
		if !table.Newer || slices.ContainsFunc(known, func(key string) bool { return strings.HasPrefix(key, table.Name+".") }) {
			names = append(names, "["+table.Name+"]")
		}
	}
	return english.WordSeries(names, "or")
}

// weakenings adds to those of the files the doubts about the base, and the keys that
// the command line narrowed.
func (g *run) weakenings(list, narrowed []report.Finding) []report.Finding {
	if g.base.Fault != nil {
		list = append(list, report.Finding{
			Kind: "file", Subject: baseKey, Details: strings.Split(g.base.Fault.Error(), "\n"),
			Message: "What " + g.base.Name + " assumed and promised is unknown, because it cannot be loaded.",
		})
	}
	if doubts := g.base.Doubts; doubts != nil {
		const most = 10
		if len(doubts) > most+1 {
			doubts = append(doubts[:most:most], fmt.Sprintf("There are %d more.", len(doubts)-most))
		}
		list = append(list, report.Finding{
			Kind: "file", Subject: baseKey, Details: doubts,
			Message: fmt.Sprintf("%s may replace a %s that it was not compared with. `gate BASE CANDIDATE` compares any two files.", g.report.Policy, g.kind.Noun),
		})
	}
	for _, f := range narrowed {
		if !hasKey(list, f.Subject) {
			f.Message = "With " + cmp.Or(g.kind.OverrideFlag, "--assume") + ", " + strings.ToLower(f.Message[:1]) + f.Message[1:]
			list = append(list, f)
		}
	}
	return list
}

func hasKey(list []report.Finding, key string) bool {
	return slices.ContainsFunc(list, func(f report.Finding) bool { return f.Subject == key })
}

// sortWeakenings puts each weakening among the accepted or the refused.
func sortWeakenings(change *report.Change, weakenings []report.Finding, accepted []string) {
	for _, w := range weakenings {
		if slices.Contains(accepted, w.Subject) {
			change.Accepted = append(change.Accepted, w)
			continue
		}
		w.Details = append(slices.Clip(w.Details), "If that is meant, pass --accept "+escape.ShellWord(w.Subject))
		change.Weakenings = append(change.Weakenings, w)
	}
}

// Unused returns the keys among accept that let nothing through in change.
func Unused(accept []string, change *report.Change) []string {
	return slices.DeleteFunc(slices.Clone(accept), func(key string) bool {
		return slices.ContainsFunc(change.Accepted, func(f report.Finding) bool {
			_, short, _ := strings.Cut(f.Subject, ".")
			return key == f.Subject || key == short
		})
	})
}
