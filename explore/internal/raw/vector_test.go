package raw

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Where there is no assembly, these tests run only the portable code.

func TestIndexNumbersKeysAsAMapDoes(t *testing.T) {
	type functions struct {
		look  func(*Index, *Query, int, int) int
		enter func(*Index, []uint64, int)
	}
	for name, f := range map[string]functions{"native": {(*Index).Lookup, (*Index).Insert}, "portable": {(*Index).lookupPortable, (*Index).insertPortable}} {
		random := rand.New(rand.NewPCG(1, 1))
		for range 300 {
			width, slots := 1+random.IntN(3), 64<<random.IntN(5)
			// With few bits of hash left, keys collide in their place, their tag or both.
			keep := []uint64{^uint64(0), 0, 0xf << 60, 1<<32 - 1, 0xff<<56 | 1<<31}[random.IntN(5)]
			hash := func(key [3]uint64) uint64 { return ((key[0]*3+key[1])*5 + key[2]) * 0x9E3779B97F4A7C15 & keep }
			x, limit := Index{Slots: make([]uint32, slots), Keys: make([]uint64, slots*width), Width: width}, slots*3/4
			numbers, hashes := map[[3]uint64]uint32{}, []uint64(nil)
			for range 8 {
				n, next := random.IntN(200), len(numbers)
				q := Query{Numbers: make([]uint32, n), Added: make([]uint32, n)}
				var want, added []uint32
				for j := range n {
					var key [3]uint64
					key[random.IntN(width)] = random.Uint64N(uint64(slots)) << (32 * random.IntN(2))
					q.Keys, q.Hashes = append(q.Keys, key[:width]...), append(q.Hashes, hash(key))
					number, known := numbers[key]
					if !known && len(numbers) < limit {
						number, numbers[key] = uint32(len(hashes)), uint32(len(hashes))
						added, hashes = append(added, uint32(j)), append(hashes, hash(key))
					} else if !known {
						number = Absent
					}
					want = append(want, number)
				}
				if got := f.look(&x, &q, next, limit-next); !slices.Equal(q.Numbers, want) || !slices.Equal(q.Added[:got], added) {
					t.Fatalf("%s, width %d, %d slots: got %v adding %v, want %v adding %v", name, width, slots, q.Numbers, q.Added[:got], want, added)
				}
				if random.IntN(3) == 0 {
					x.Slots = make([]uint32, slots)
					f.enter(&x, hashes, 0)
				}
			}
		}
	}
}

func TestFoldAgreesWithThePortableCode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	table := func(n int) Rows {
		r := Rows{Width: 1 + random.IntN(9)}
		for range n * r.Width {
			r.Words = append(r.Words, random.Uint64()&random.Uint64())
		}
		return r
	}
	for range 2000 {
		n := random.IntN(20)
		src, got := table(n), table(n)
		f := Fold{From: random.IntN(src.Width) / Lanes * Lanes, To: random.IntN(got.Width)}
		for lane := range min(Lanes, src.Width-f.From) {
			f.Masks[lane], f.Turns[lane] = random.Uint64(), random.Uint64N(64)
		}
		want := Rows{slices.Clone(got.Words), got.Width}
		f.Apply(got, src, n)
		if f.applyPortable(want, src, n); !slices.Equal(got.Words, want.Words) {
			t.Fatalf("%+v on %d rows of %d: got %x, want %x", f, n, src.Width, got.Words, want.Words)
		}
	}
}

func TestBufferKeepsItsItemsOnAndOffTheHeap(t *testing.T) {
	var b Buffer[uint64]
	defer b.Free()
	const n = 3 * HugePage / 8
	for i := range uint64(n) {
		if err := b.Append(i); err != nil {
			t.Fatal(err)
		}
	}
	b.Populate(1)
	for i, item := range b.Items {
		if item != uint64(i) {
			t.Fatalf("item %d is %d", i, item)
		}
	}
	if err := b.Reset(2 * n); err != nil || len(b.Items) != 2*n || slices.Max(b.Items) != 0 {
		t.Errorf("after Reset: %d items, the greatest %d, %v", len(b.Items), slices.Max(b.Items), err)
	}
}
