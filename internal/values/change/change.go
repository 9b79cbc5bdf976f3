// Package change finds the smallest parts in which two values differ, so that
// one element of a large state does not hide among the others.
package change

import (
	"fmt"
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
)

// A Part is one difference.
type Part struct {
	Kind Kind
	// Path is such as "queue[3].id". An index is into the new list, or for a
	// removed element into the old one. An element of a set has the set's path.
	Path     string
	Old, New model.Value
	InSet    bool // it is an element of a set
}

// Kind says what happened to a [Part].
type Kind uint8

// The kinds of [Part].
const (
	Replaced       Kind = iota
	Added               // an entry of a map, or an element of a list or a set
	Removed             // an entry of a map, whose key says enough
	RemovedElement      // of a list or a set
)

// Words says what happened, in two pieces: result is the end of the phrase, to be stressed.
func (p Part) Words() (lead, result string) {
	switch {
	case p.Kind == Added:
		return p.Path + " added: ", p.New.String()
	case p.Kind == Removed:
		return p.Path + " ", "removed"
	case p.Kind == RemovedElement:
		return p.Path + " removed: ", p.Old.String()
	case p.Old.Kind == model.BoolValue && p.New.Kind == model.BoolValue:
		return p.Path + " → ", p.New.String()
	}
	return fmt.Sprintf("%s: %s → ", p.Path, p.Old), p.New.String()
}

// shortList is the most bytes in a list that is easier to read whole.
const shortList = 40

// Parts returns what differs between two values of the named field.
func Parts(name string, old, now model.Value) []Part {
	switch {
	case old.Equal(now):
		return nil
	case old.Kind != now.Kind:
	case now.Kind == model.ListValue:
		return listParts(name, old, now)
	case now.Kind == model.SetValue || now.Kind == model.BagValue:
		return setParts(name, old, now)
	case now.Kind == model.MapValue || now.Kind == model.RecordValue:
		return entryParts(name, old, now)
	}
	return []Part{{Kind: Replaced, Path: name, Old: old, New: now}}
}

func setParts(name string, old, now model.Value) []Part {
	// Elements that differ can show alike, so they are counted.
	lacking := func(all, others []model.Value) (missing []model.Value) {
		count := map[string]int{}
		for _, item := range others {
			count[item.String()]++
		}
		for _, item := range all {
			text := item.String()
			if count[text]--; count[text] < 0 {
				missing = append(missing, item)
			}
		}
		return missing
	}
	var parts []Part
	for _, item := range lacking(old.Items, now.Items) {
		parts = append(parts, Part{Kind: RemovedElement, Path: name, Old: item, InSet: true})
	}
	for _, item := range lacking(now.Items, old.Items) {
		parts = append(parts, Part{Kind: Added, Path: name, New: item, InSet: true})
	}
	return parts
}

func entryParts(name string, old, now model.Value) []Part {
	path := func(key model.Value) string {
		if now.Kind == model.RecordValue {
			return name + "." + key.Text
		}
		return fmt.Sprintf("%s[%s]", name, key)
	}
	gone := map[string]model.Value{}
	for i, key := range old.Keys {
		gone[path(key)] = old.Items[i]
	}
	var parts []Part
	for i, key := range now.Keys {
		if was, ok := gone[path(key)]; ok {
			parts = append(parts, Parts(path(key), was, now.Items[i])...)
			delete(gone, path(key))
		} else {
			parts = append(parts, Part{Kind: Added, Path: path(key), New: now.Items[i]})
		}
	}
	for _, key := range old.Keys {
		if was, ok := gone[path(key)]; ok {
			parts = append(parts, Part{Kind: Removed, Path: path(key), Old: was})
		}
	}
	return parts
}

func listParts(name string, old, now model.Value) []Part {
	short, sameLength := max(len(old.String()), len(now.String())) <= shortList, len(old.Items) == len(now.Items)
	var edits []edit
	for i := 0; sameLength && i < len(old.Items); i++ {
		if !old.Items[i].Equal(now.Items[i]) {
			edits = append(edits, edit{i, i})
		}
	}
	if !short {
		most := mostEdits
		if sameLength {
			most = min(most, len(edits)-1)
		}
		if shifted, found := align(old.Items, now.Items, most); found {
			edits = fromTheFront(shifted, old.Items, now.Items)
		}
	}
	if edits == nil {
		return []Part{{Kind: Replaced, Path: name, Old: old, New: now}}
	}
	var parts []Part
	for _, e := range edits {
		switch {
		case e.old < 0:
			parts = append(parts, Part{Kind: Added, Path: fmt.Sprintf("%s[%d]", name, e.now), New: now.Items[e.now]})
		case e.now < 0:
			parts = append(parts, Part{Kind: RemovedElement, Path: fmt.Sprintf("%s[%d]", name, e.old), Old: old.Items[e.old]})
		default:
			parts = append(parts, Parts(fmt.Sprintf("%s[%d]", name, e.now), old.Items[e.old], now.Items[e.now])...)
		}
	}
	return parts
}

// mostEdits is the most edits that say more than the two lists would.
const mostEdits = 32

// An edit replaces one element of a list. An index of -1 makes it an insertion or a removal.
type edit struct{ old, now int }

// fromTheFront moves the first removals to the head of the list, if equal elements make that
// the same change. That is where a queue loses them.
func fromTheFront(edits []edit, a, b []model.Value) []edit {
	removals := 0
	for removals < len(edits) && edits[removals].now < 0 {
		removals++
	}
	for n := removals; n > 0; n-- {
		if kept := a[n : edits[n-1].old+1]; slices.EqualFunc(kept, b[:len(kept)], model.Value.Equal) {
			for i := range n {
				edits[i].old = i
			}
			break
		}
	}
	return edits
}

// A reach is how far some edits, and the equal elements after each, lead into both lists.
type reach struct {
	old, now int
	last     edit
	before   *reach // nil at the start
}

// align returns the fewest edits that turn a into b, if at most so many do. It is
// Ukkonen's algorithm, whose time is the lists' length times that number.
func align(a, b []model.Value, most int) (edits []edit, found bool) {
	slide := func(r *reach) *reach {
		for r.old < len(a) && r.now < len(b) && a[r.old].Equal(b[r.now]) {
			r.old, r.now = r.old+1, r.now+1
		}
		return r
	}
	furthest := map[int]*reach{0: slide(new(reach))} // by diagonal: now - old
	for n := 0; n <= most; n++ {
		if end := furthest[len(b)-len(a)]; end != nil && end.old == len(a) {
			for r := end; r.before != nil; r = r.before {
				edits = append(edits, r.last)
			}
			slices.Reverse(edits)
			return edits, true
		}
		next := map[int]*reach{}
		offer := func(r *reach) {
			if best := next[r.now-r.old]; r.old <= len(a) && r.now <= len(b) && (best == nil || r.old > best.old) {
				next[r.now-r.old] = r
			}
		}
		for diagonal := -n; diagonal <= n; diagonal++ {
			if r := furthest[diagonal]; r != nil {
				offer(&reach{r.old + 1, r.now + 1, edit{r.old, r.now}, r})
				offer(&reach{r.old + 1, r.now, edit{r.old, -1}, r})
				offer(&reach{r.old, r.now + 1, edit{-1, r.now}, r})
			}
		}
		for _, r := range next {
			slide(r)
		}
		furthest = next
	}
	return nil, false
}
