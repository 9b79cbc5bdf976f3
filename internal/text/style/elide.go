package style

// Ends are the items of a list that are shown: those before Head, and those from Tail on.
type Ends struct {
	Head, Tail int
	Cost       int // of them all
}

// KeepEnds takes up to limit of n items, from the end and the start in turn, while
// their costs fit in room. A trace is best told by how it begins and how it ends.
func KeepEnds(n, limit, room int, cost func(i int) int) Ends {
	e := Ends{Tail: n}
	for taken := range min(n, limit) {
		next := e
		if taken%2 == 0 {
			next.Tail--
			next.Cost += cost(next.Tail)
		} else {
			next.Head++
			next.Cost += cost(e.Head)
		}
		if next.Cost > room {
			break
		}
		e = next
	}
	return e
}

// Has reports whether item i is shown.
func (e Ends) Has(i int) bool { return i < e.Head || i >= e.Tail }

// Gap returns the number of items that are left out.
func (e Ends) Gap() int { return e.Tail - e.Head }
