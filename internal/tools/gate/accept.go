package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/internal/text/suggest"
	"github.com/latebrake-tools/modelcheck/policy"
	"github.com/latebrake-tools/modelcheck/policy/diff"
	"github.com/latebrake-tools/modelcheck/report"
)

// baseKey accepts a base that cannot be read or found.
const baseKey = "base"

// Keys returns what can be accepted between policies, any of which may be nil.
func Keys(policies ...*policy.Policy) []string {
	keys := []string{baseKey}
	for _, s := range policy.Vocabulary().Settings {
		if strings.HasPrefix(s.Key, policy.AssumeTable+".") || strings.HasPrefix(s.Key, policy.PromiseTable+".") {
			keys = append(keys, s.Key)
		}
	}
	for _, p := range policies {
		for i := 0; p != nil && i < len(p.Entries); i++ {
			if key := p.Entries[i].Key; isOwn(key) && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// isOwn reports whether a policy chose the key's name.
func isOwn(key string) bool {
	return strings.HasPrefix(key, policy.InvariantTable+".") || strings.HasPrefix(key, policy.WaiverTable+".")
}

// fullKeys returns each of given with its table. A name alone will do if only
// one key has it.
func fullKeys(given, known []string) ([]string, error) {
	var keys []string
	for _, name := range given {
		matches := slices.DeleteFunc(slices.Clone(known), func(key string) bool {
			_, short, _ := strings.Cut(key, ".")
			return short != name || name == ""
		})
		switch {
		case slices.Contains(known, name), isOwn(name):
			keys = append(keys, name)
		case len(matches) == 1:
			keys = append(keys, matches[0])
		case len(matches) > 1:
			return nil, fmt.Errorf("--accept %q could be %s: give the one that you mean", name, strings.Join(matches, " or "))
		default:
			return nil, fmt.Errorf("--accept %q is no key of [assume], [promises], [invariants] or [waivers]; %s", name, suggest.Hint(name, known))
		}
	}
	return keys, nil
}

// sortWeakenings puts each weakening among the accepted or the refused.
func sortWeakenings(change *report.Change, weakenings []diff.Edit, accepted []string) {
	for _, w := range weakenings {
		if slices.Contains(accepted, w.Subject) {
			change.Accepted = append(change.Accepted, report.Finding(w))
			continue
		}
		w.Details = append(slices.Clip(w.Details), "If that is meant, pass --accept "+escape.ShellWord(w.Subject))
		change.Weakenings = append(change.Weakenings, report.Finding(w))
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
