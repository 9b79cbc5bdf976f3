// Package align lays two lists over each other, to tell what was added, dropped, edited
// or moved.
package align

// A Slot is a place in two lists laid over each other. It has an item of the
// old list, of the new one, or of both.
type Slot struct {
	Old, New int // indexes, or Absent
	// Other is the second slot of an item that moved, or Absent.
	Other int
}

// Absent is the index of an item that a list lacks.
const Absent = -1

// How alike two items are.
const (
	unlike = iota
	similar
	same
)

// Lists lays two lists over each other so that as much as possible stays in place: a longest
// common subsequence, weighted by likeness. It then pairs what is left over, as moves.
// Only similar items share a slot, and those that are also the same are preferred.
func Lists(oldLen, newLen int, compare func(old, new int) (similar, same bool)) []Slot {
	likeness := func(old, new int) int { return weigh(compare(old, new)) }
	best := make([][]int, oldLen+1)
	for i := range best {
		best[i] = make([]int, newLen+1)
	}
	for i := oldLen - 1; i >= 0; i-- {
		for j := newLen - 1; j >= 0; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+likeness(i, j))
		}
	}
	var slots []Slot
	for i, j := 0, 0; i < oldLen || j < newLen; {
		switch {
		case i < oldLen && j < newLen && likeness(i, j) != unlike && best[i][j] == best[i+1][j+1]+likeness(i, j):
			slots, i, j = append(slots, Slot{i, j, Absent}), i+1, j+1
		case i < oldLen && best[i][j] == best[i+1][j]:
			slots, i = append(slots, Slot{i, Absent, Absent}), i+1
		default:
			slots, j = append(slots, Slot{Absent, j, Absent}), j+1
		}
	}
	for _, least := range []int{same, similar} {
		for i := range slots {
			for j := range slots {
				from, to := &slots[i], &slots[j]
				if from.New == Absent && to.Old == Absent && from.Other == Absent && to.Other == Absent && likeness(from.Old, to.New) >= least {
					from.Other, to.Other = j, i
				}
			}
		}
	}
	return slots
}

func weigh(isSimilar, isSame bool) int {
	switch {
	case !isSimilar:
		return unlike
	case isSame:
		return same
	}
	return similar
}
