package model_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/latebrake-tools/modelcheck/model"
)

type item struct {
	Text  string
	Small int8
	Wide  int64
	Large uint64
}

func compareItems(a, b item) int {
	return cmp.Or(cmp.Compare(a.Text, b.Text), cmp.Compare(a.Small, b.Small), cmp.Compare(a.Wide, b.Wide), cmp.Compare(a.Large, b.Large))
}

// drawItem favours the values at which an encoding changes.
func drawItem(random *rand.Rand) item {
	pick := func(n int) int { return random.IntN(n) * random.IntN(2) }
	return item{
		Text:  []string{"", "a", "a\x00", "a\x01", "a\x02", "\x00", "\xff", strings.Repeat("long", 40)}[pick(8)],
		Small: []int8{0, -128, -127, 126, 127}[pick(5)],
		Wide:  []int64{0, -1, -128, -127, 126, 127, math.MinInt64, math.MaxInt64}[pick(8)],
		Large: []uint64{0, 254, 255, math.MaxUint64}[pick(4)],
	}
}

func TestCollectionsActLikeGoMapsAndSlices(t *testing.T) {
	var workers sync.WaitGroup
	for seed := range uint64(4) { // they share the table of elements
		workers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 1))
			var set model.Set[item]
			var bag model.Bag[item]
			var queue model.Queue[item]
			var table model.Map[item, int]
			inSet, inBag, inQueue, inTable := map[item]bool{}, map[item]int{}, []item{}, map[item]int{}
			for step := range 600 {
				before, was := set, slices.Collect(set.All())
				if v := drawItem(random); random.IntN(2) == 0 {
					set.Add(v)
					bag.Add(v)
					queue.Push(v)
					table.Set(v, step)
					inSet[v], inBag[v], inQueue, inTable[v] = true, inBag[v]+1, append(inQueue, v), step
				} else {
					set.Remove(v)
					bag.Remove(v)
					table.Delete(v)
					delete(inSet, v)
					delete(inTable, v)
					if inBag[v]--; inBag[v] <= 0 {
						delete(inBag, v)
					}
					if len(inQueue) > 0 && queue.Pop() == inQueue[0] {
						inQueue = inQueue[1:]
					}
				}
				if step%200 == 0 {
					runtime.GC()
				}
				v, sorted, total := drawItem(random), slices.SortedFunc(maps.Keys(inSet), compareItems), 0
				for _, n := range inBag {
					total += n
				}
				value, found := table.Get(v)
				for what, right := range map[string]bool{
					"Has": set.Has(v) == inSet[v], "Count": bag.Count(v) == inBag[v], "Get": value == inTable[v] && found == inSet[v],
					"Len":          set.Len() == len(inSet) && bag.Len() == total && queue.Len() == len(inQueue) && table.Len() == len(inTable),
					"Set.All":      slices.Equal(slices.Collect(set.All()), sorted),
					"Bag.All":      slices.Equal(slices.Collect(bag.All()), slices.SortedFunc(maps.Keys(inBag), compareItems)),
					"Queue.All":    slices.Equal(slices.Collect(queue.All()), inQueue),
					"Map.All":      maps.Equal(maps.Collect(table.All()), inTable),
					"==":           set == model.SetOf(slices.Collect(maps.Keys(inSet))...) && (set == before) == slices.Equal(sorted, was),
					"the old copy": slices.Equal(slices.Collect(before.All()), was),
				} {
					if !right {
						t.Errorf("seed %d, step %d: %s is wrong", seed, step, what)
						return
					}
				}
			}
		})
	}
	workers.Wait()
}

type (
	ping  struct{ N int }
	pong  struct{ N int }
	quiet struct{}
)

func (ping) String() string { return "ping" }
func (pong) String() string { return "pong" }

func TestElementsThatLookAlikeStayApart(t *testing.T) {
	type local struct{ N int }
	inner := func() any {
		type local struct{ N int }
		return local{1}
	}
	nested := func(sets ...model.Set[int]) any { return model.SetOf(sets...) }
	all := []any{
		nil, 0, int64(0), "", "0", false, quiet{}, ping{1}, pong{1}, local{1}, inner(), 0.0, math.Copysign(0, -1), math.NaN(),
		[2]string{"ab", ""}, [2]string{"a", "b"}, [1]any{}, [1]any{0}, model.Set[int]{}, model.Bag[int]{},
		nested(), nested(model.SetOf[int]()), nested(model.SetOf(1, 2)), nested(model.SetOf(1), model.SetOf(2)),
	}
	set := model.SetOf(slices.Concat(all, all)...)
	if set.Len() != len(all) || !set.Has(-math.NaN()) || set.Has(ping{2}) {
		t.Errorf("%d values gave %v", len(all), set)
	}
	if got := model.SetOf[fmt.Stringer](pong{1}, ping{2}, nil, ping{2}).String(); got != "{<nil>, ping, pong}" {
		t.Errorf("got %s", got)
	}
}

func TestRenameKeepsACollectionInOrder(t *testing.T) {
	negate := func(n int) int { return -n }
	set, bag, queue, table := model.SetOf(1, 2), model.Bag[int]{}, model.Queue[int]{}, model.Map[int, int]{}
	for _, n := range []int{1, 2, 1} {
		bag.Add(n)
		queue.Push(n)
		table.Set(n, 10*n)
	}
	set.Rename(negate)
	bag.Rename(negate)
	queue.Rename(negate)
	table.Rename(func(key, value int) (int, int) { return -key, value + 1 })
	if got := fmt.Sprint(set, bag, queue, table); got != "{-2, -1} {-2, -1, -1} [-1, -2, -1] {-2: 21, -1: 11}" || set != model.SetOf(-1, -2) {
		t.Errorf("got %s", got)
	}
}

func TestMisuseOfACollectionPanicsWithTheCause(t *testing.T) {
	var table model.Map[int, int]
	table.Set(1, 1)
	table.Set(2, 2)
	for want, misuse := range map[string]func(){
		"because of the *int":  func() { model.SetOf(new(1)) },
		"because of the []int": func() { model.SetOf[any](struct{ S []int }{}) },
		"empty Queue":          func() { new(model.Queue[int]).Pop() },
		"two entries":          func() { table.Rename(func(_, value int) (int, int) { return 0, value }) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			misuse()
		}()
	}
}

func TestSubsetsAndProducts(t *testing.T) {
	for want, got := range map[string]any{
		"[{} {1} {2} {1, 2} {3} {1, 3} {2, 3} {1, 2, 3}]": slices.Collect(model.Subsets(model.SetOf(3, 2, 1))),
		"[{}]":                      slices.Collect(model.Subsets(model.Set[int]{})),
		"[[1 3] [1 4] [2 3] [2 4]]": slices.Collect(model.Product([]int{1, 2}, []int{3, 4})),
		"[]":                        slices.Collect(model.Product([]int{1, 2}, nil)),
		"[[]]":                      slices.Collect(model.Product[int]()),
		"[{1 a} {1 b} {2 a} {2 b}]": slices.Collect(model.Pairs(model.SetOf(1, 2).All(), slices.Values([]string{"a", "b"}))),
	} {
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
