package minimize_test

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/minimize"
)

// balanced fails at a '!' that comes after an 'a' with as many '(' as ')' before it.
func balanced(steps []byte) ([]byte, bool) {
	for i, step := range steps {
		if before := string(steps[:i]); step == '!' && strings.Contains(before, "a") && strings.Count(before, "(") == strings.Count(before, ")") {
			return steps[:i+1], true
		}
	}
	return nil, false
}

func TestRunKeepsOnlyWhatTheFailureNeeds(t *testing.T) {
	for _, run := range []string{"a!", "(a)!", strings.Repeat("x", 900) + "(xxa" + strings.Repeat("y", 333) + ")!"} {
		if got := minimize.Run(t.Context(), []byte(run), balanced); string(got) != "a!" {
			t.Errorf("%.20s became %s", run, got)
		}
	}
}

func TestRunStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := minimize.Run(ctx, []byte("xxa!"), balanced); string(got) != "xxa!" {
		t.Errorf("got %s", got)
	}
}

const universe = 8

var everything = []int{0, 1, 2, 3, 4, 5, 6, 7}

func maskOf(items []int) (mask uint) {
	for _, item := range items {
		mask |= 1 << item
	}
	return mask
}

// The failing subsets are drawn at random, so a smaller list may fail where a larger one passes.
func TestNoOneOrTwoItemsCanBeRemovedFromTheResult(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		var failing [1 << universe]bool
		for mask := range failing {
			failing[mask] = mask == len(failing)-1 || random.IntN(6) == 0
		}
		input := slices.Clone(everything)
		got := minimize.Run(t.Context(), input, func(c []int) ([]int, bool) { return c, failing[maskOf(c)] })
		if !failing[maskOf(got)] || !slices.IsSorted(got) || !slices.Equal(input, everything) {
			t.Fatalf("seed %d: got %v, and the input is now %v", seed, got, input)
		}
		for mask := range uint(len(failing)) {
			removed := len(got) - bits.OnesCount(mask)
			if failing[mask] && mask&^maskOf(got) == 0 && (removed == 1 || removed == 2) {
				t.Fatalf("seed %d: got %v, but its subset %08b fails too", seed, got, mask)
			}
		}
	}
}

// Where every superset of a failing set fails, one pass of single items finds the
// failing set that does without the earliest items.
func TestOnePassOfSingleItemsIsGreedy(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		causes := []uint{random.UintN(1 << universe), random.UintN(1 << universe), random.UintN(1 << universe)}
		fails := func(mask uint) bool {
			return slices.ContainsFunc(causes, func(cause uint) bool { return cause&^mask == 0 })
		}
		want := uint(1<<universe - 1)
		for mask := uint(1); mask < 1<<universe; mask++ {
			if fails(mask) && bits.Reverse(mask) < bits.Reverse(want) {
				want = mask
			}
		}
		got := minimize.DropBlocks(t.Context(), everything, 1, minimize.NonEmpty(func(c []int) bool { return fails(maskOf(c)) }))
		if maskOf(got) != want {
			t.Fatalf("seed %d: got %v, want %08b", seed, got, want)
		}
	}
}
