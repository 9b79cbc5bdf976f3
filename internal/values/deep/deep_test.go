package deep_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/testkit/valuetest"
	"github.com/latebrake-tools/modelcheck/internal/values/deep"
)

func stateType(t *testing.T) *deep.Type[valuetest.State] {
	typ, err := deep.For[valuetest.State]()
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

func TestCopiesAreEqualNormalAndPrivate(t *testing.T) {
	typ, random := stateType(t), rand.New(rand.NewPCG(1, 1))
	for seed := range uint64(500) {
		s := valuetest.New(seed, true, random)
		dup, err := typ.Copy(s)
		if err != nil || !valuetest.Equal(&dup, s) || !dup.Normal() {
			t.Fatalf("seed %d: %+v was copied as %+v, %v", seed, s, dup, err)
		}
		stored, err := typ.Stored(s)
		if err != nil || !valuetest.Equal(&stored, valuetest.New(seed, false, random)) || !stored.Normal() {
			t.Fatalf("seed %d: %+v was stored as %+v, %v", seed, s, stored, err)
		}
		dup.Overwrite()
		stored.Overwrite()
		if !valuetest.Equal(s, valuetest.New(seed, true, random)) {
			t.Fatalf("seed %d: editing a copy changed the original", seed)
		}
	}
}

func TestEqualityAndKeysAgreeWithGoCmp(t *testing.T) {
	typ, random := stateType(t), rand.New(rand.NewPCG(1, 1))
	counts := map[bool]int{}
	for i := range uint64(80) {
		for j := range i + 1 {
			a, b := valuetest.New(i, true, random), valuetest.New(j, true, random)
			want := valuetest.Equal(a, b)
			counts[want]++
			equal, _ := typ.Equal(a, b)
			keyA, _ := typ.AppendKey(nil, a)
			keyB, _ := typ.AppendKey(nil, b)
			if equal != want || bytes.Equal(keyA, keyB) != want {
				t.Fatalf("%+v and %+v: Equal is %v, with keys %x and %x", a, b, equal, keyA, keyB)
			}
		}
	}
	if counts[true] <= 80 || counts[false] == 0 {
		t.Errorf("the pairs are too one-sided: %v", counts)
	}
}

func TestAKeyShowsWhereOnePartEnds(t *testing.T) {
	typ, _ := deep.For[[2][]string]()
	seen := map[string]bool{}
	for _, s := range [][2][]string{{{"a", ""}}, {{"", "a"}}, {{"a"}, {""}}, {{"a"}}, {nil, {"a"}}} {
		key, _ := typ.AppendKey(nil, &s)
		if seen[string(key)] {
			t.Errorf("%q has the key of an earlier value", s)
		}
		seen[string(key)] = true
	}
}

func TestOnlyAValueThatContainsItselfIsCyclic(t *testing.T) {
	if _, err := stateType(t).Copy(valuetest.Cyclic()); err == nil || !strings.HasPrefix(err.Error(), "State.next.next leads back") {
		t.Errorf("a cycle gave %v", err)
	}
	type tree struct{ children map[string][]*tree }
	typ, _ := deep.For[tree]()
	leaf := &tree{}
	root := tree{map[string][]*tree{"a": {leaf, leaf}}}
	if err := typ.Validate(&root); err != nil {
		t.Errorf("a shared leaf gave %v", err)
	}
	leaf.children = map[string][]*tree{"b": {nil, leaf}}
	if err := typ.Validate(&root); err == nil || !strings.HasPrefix(err.Error(), "tree.children[a][0].children[b][1] leads back") {
		t.Errorf("a cycle through a map gave %v", err)
	}
}
