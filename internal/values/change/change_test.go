package change

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/model"
)

// distance fills in the whole table of edit distances.
func distance(a, b []model.Value) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		above := slices.Clone(row)
		row[0] = i + 1
		for j := range b {
			if row[j+1] = 1 + min(above[j], above[j+1], row[j]); a[i].Int == b[j].Int {
				row[j+1] = above[j]
			}
		}
	}
	return row[len(b)]
}

func TestTheEditsAreFewestAndTurnOneListIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	list := func() (items []model.Value) {
		for range random.IntN(12) {
			items = append(items, model.Int(random.Int64N(3)))
		}
		return items
	}
	for range 3000 {
		a, b, most := list(), list(), random.IntN(12)
		edits, found := align(a, b, most)
		edits = fromTheFront(edits, a, b)
		if want := distance(a, b); found != (want <= most) || found && len(edits) != want {
			t.Fatalf("%v to %v within %d: %v, %v; want %d edits", a, b, most, edits, found, want)
		}
		var keptA, keptB []model.Value
		for i := range a {
			if !slices.ContainsFunc(edits, func(e edit) bool { return e.old == i }) {
				keptA = append(keptA, a[i])
			}
		}
		for i := range b {
			if !slices.ContainsFunc(edits, func(e edit) bool { return e.now == i }) {
				keptB = append(keptB, b[i])
			}
		}
		if found && !slices.EqualFunc(keptA, keptB, model.Value.Equal) {
			t.Fatalf("%v to %v: %v leaves %v and %v", a, b, edits, keptA, keptB)
		}
	}
}

func TestAQueueLosesItsHeadAlthoughTheNextIsEqual(t *testing.T) {
	a, b := model.Text("a message that is too long to show whole"), model.Text("b")
	if got := Parts("queue", model.List(a, a, b), model.List(a, b)); len(got) != 1 || got[0].Path != "queue[0]" {
		t.Errorf("got %v", got)
	}
}

func TestASetDiffersByItsElements(t *testing.T) {
	set := func(items ...model.Value) model.Value { return model.Value{Kind: model.SetValue, Items: items} }
	a, b, c := model.Text("a"), model.Text("b"), model.Text("c")
	got := Parts("seen", set(a, b, b), set(b, c))
	want := []Part{{Kind: RemovedElement, Path: "seen", InSet: true, Old: a}, {Kind: RemovedElement, Path: "seen", InSet: true, Old: b}, {Kind: Added, Path: "seen", InSet: true, New: c}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
