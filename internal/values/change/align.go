package change

import (
	"slices"

	"github.com/latebrake-tools/modelcheck/model"
)

// mostEdits is the most edits that say more than the two lists would.
const mostEdits = 32

// An edit replaces one element of a list. An index of -1 makes it an insertion or a removal.
type edit struct{ old, now int }

// inPlace returns the replacements that turn a into b, which is as long.
func inPlace(a, b []model.Value) (edits []edit) {
	for i := range a {
		if !a[i].Equal(b[i]) {
			edits = append(edits, edit{i, i})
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
