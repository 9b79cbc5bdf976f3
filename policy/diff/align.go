package diff

// A slot is a place in two lists laid over each other. It has an item of the
// old list, of the new one, or of both.
type slot struct {
	old, new int // indexes, or absent
	// other is the second slot of an item that moved, or absent.
	other int
}

const absent = -1

// How alike two items are.
const (
	unlike = iota
	similar
	same
)

// align lays two lists over each other so that as much as possible stays in place: a longest
// common subsequence, weighted by likeness. It then pairs what is left over, as moves.
func align(oldLen, newLen int, likeness func(old, new int) int) []slot {
	best := make([][]int, oldLen+1)
	for i := range best {
		best[i] = make([]int, newLen+1)
	}
	for i := oldLen - 1; i >= 0; i-- {
		for j := newLen - 1; j >= 0; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+likeness(i, j))
		}
	}
	var slots []slot
	for i, j := 0, 0; i < oldLen || j < newLen; {
		switch {
		case i < oldLen && j < newLen && likeness(i, j) != unlike && best[i][j] == best[i+1][j+1]+likeness(i, j):
			slots, i, j = append(slots, slot{i, j, absent}), i+1, j+1
		case i < oldLen && best[i][j] == best[i+1][j]:
			slots, i = append(slots, slot{i, absent, absent}), i+1
		default:
			slots, j = append(slots, slot{absent, j, absent}), j+1
		}
	}
	for _, least := range []int{same, similar} {
		for i := range slots {
			for j := range slots {
				from, to := &slots[i], &slots[j]
				if from.new == absent && to.old == absent && from.other == absent && to.other == absent && likeness(from.old, to.new) >= least {
					from.other, to.other = j, i
				}
			}
		}
	}
	return slots
}

func likeness(isSimilar, isSame bool) int {
	switch {
	case !isSimilar:
		return unlike
	case isSame:
		return same
	}
	return similar
}
