package store_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore/internal/store"
)

const maxWords = 6

type image [maxWords]uint64

// A pair gives the same states to a Store, and to a map and two lists.
type pair struct {
	*testing.T
	random *rand.Rand
	care   []uint64
	limit  int
	store  *store.Store

	numbers map[image]uint32
	states  []image
	parents []uint32
}

// A delivery is a batch, with the states that it should hold.
type delivery struct {
	store.Batch
	states          []image
	parents, labels []uint32
}

func (p *pair) masked(im image) (m image) {
	for w, care := range p.care {
		m[w] = im[w] & care
	}
	return m
}

// successor returns from, a state that is known, or from with one bit flipped. The
// bits in use spread as the store grows, so the layout changes late as well as early.
func (p *pair) successor(from image) image {
	switch p.random.IntN(4) {
	case 0:
	case 1:
		from = p.states[p.random.IntN(len(p.states))]
	default:
		from[p.random.IntN(len(p.care))] ^= 1 << (p.random.IntN(8+len(p.states)/20) * 7 % 64)
	}
	for w, care := range p.care {
		from[w] ^= p.random.Uint64() &^ care
	}
	return from
}

func (p *pair) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// expand makes a batch of successors of n states, appended in no order.
func (p *pair) expand(packer *store.Packer, first, n int) *delivery {
	words := len(p.care)
	images := make([]uint64, n*words)
	p.must(packer.Begin(images, first, n))
	for i := range n {
		if got, want := images[i*words:][:words], p.states[first+i][:words]; !slices.Equal(got, want) {
			p.Fatalf("state %d is %x, want %x", first+i, got, want)
		}
	}
	var from, labels []uint32
	var next []image
	for label := range uint32(6 * n) {
		i := p.random.IntN(n)
		im := p.successor(p.states[first+i])
		p.must(packer.Append(im[:words], 1))
		from, labels, next = append(from, uint32(i)), append(labels, label), append(next, p.masked(im))
	}
	d := new(delivery)
	packer.Sort(&d.Batch, from, labels)
	for i := range n {
		for label, im := range next {
			if int(from[label]) == i && im != p.states[first+i] {
				d.states, d.parents, d.labels = append(d.states, im), append(d.parents, uint32(first+i)), append(d.labels, uint32(label))
			}
		}
	}
	return d
}

func (p *pair) add(d *delivery) {
	var want []uint32
	for i, im := range d.states {
		number, known := p.numbers[im]
		if !known && len(p.states) < p.limit {
			number = uint32(len(p.states))
			p.numbers[im], p.states, p.parents = number, append(p.states, im), append(p.parents, d.parents[i])
		} else if !known {
			number = store.None
		}
		want = append(want, number)
	}
	refused, err := p.store.Add(&d.Batch, p.limit)
	p.must(err)
	if !slices.Equal(d.IDs, want) || !slices.Equal(d.Parents, d.parents) || !slices.Equal(d.Labels, d.labels) {
		p.Fatalf("got states %v from %v by %v,\nwant %v from %v by %v", d.IDs, d.Parents, d.Labels, want, d.parents, d.labels)
	}
	if refused != slices.Contains(want, store.None) || p.store.Len() != len(p.states) {
		p.Fatalf("refused is %v after %v, with %d states; want %d", refused, want, p.store.Len(), len(p.states))
	}
}

func (p *pair) addRoots(packer *store.Packer) {
	d := &delivery{states: []image{{}, {1}, {}, {2}}, parents: slices.Repeat([]uint32{store.None}, 4)}
	p.must(packer.Begin(nil, 0, 0))
	for _, im := range d.states {
		p.must(packer.Append(im[:len(p.care)], 1))
	}
	packer.Roots(&d.Batch)
	p.add(d)
}

func TestStoreAgreesWithAMap(t *testing.T) {
	full := 0
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := &pair{T: t, random: random, care: []uint64{^uint64(0)}, limit: 50 + random.IntN(3000), numbers: map[image]uint32{}}
		for range random.IntN(maxWords) {
			p.care = append(p.care, []uint64{^uint64(0), 0, random.Uint64()}[random.IntN(3)])
		}
		p.store = store.New(p.care, 1, func(int64) bool { return true })
		packer := p.store.NewPacker()
		p.addRoots(packer)
		for next := 0; next < len(p.states); {
			// As with several workers, a batch may wait while later ones change the layout.
			var waiting []*delivery
			for len(waiting) < 3 && next < len(p.states) {
				n := 1 + random.IntN(min(30, len(p.states)-next))
				d := p.expand(packer, next, n)
				if random.IntN(2) == 0 {
					p.store.Find(&d.Batch)
				}
				waiting, next = append(waiting, d), next+n
			}
			for _, d := range waiting {
				p.add(d)
			}
		}
		p.checkEveryState()
		p.store.Free()
		if len(p.states) == p.limit {
			full++
		}
	}
	if full < 30 {
		t.Errorf("only %d stores reached their limit", full)
	}
}

func (p *pair) checkEveryState() {
	for id, want := range p.states {
		var got image
		p.must(p.store.NewPacker().Begin(got[:], id, 1))
		var path []uint32
		for at := uint32(id); at != store.None; at = p.parents[at] {
			path = slices.Insert(path, 0, at)
		}
		if got != want || !slices.Equal(p.store.Path(uint32(id)), path) {
			p.Fatalf("state %d is %x by way of %v, want %x by way of %v", id, got, p.store.Path(uint32(id)), want, path)
		}
	}
}

func TestStoreSaysWhyItCannotGoOn(t *testing.T) {
	s := store.New([]uint64{1}, 1, func(int64) bool { return false })
	var b store.Batch
	packer := s.NewPacker()
	if err := errors.Join(packer.Begin(nil, 0, 0), packer.Append([]uint64{1}, 1)); err != nil {
		t.Fatal(err)
	}
	packer.Roots(&b)
	if _, err := s.Add(&b, 10); !errors.Is(err, store.ErrMemory) || s.Len() != 0 {
		t.Errorf("with no memory: %v, and %d states", err, s.Len())
	}
	s.Free()
	if err := packer.Begin(nil, 0, 0); !errors.Is(err, store.ErrFreed) {
		t.Errorf("after Free: %v", err)
	}
}

// A worker whose first states are all dead ends has no labels to give, and may be
// handed a batch that another has used.
func TestABatchThatIsUsedAgainKeepsNoOldLabels(t *testing.T) {
	p := &pair{T: t, random: rand.New(rand.NewPCG(1, 0)), care: []uint64{^uint64(0)}, limit: 100, numbers: map[image]uint32{}}
	p.store = store.New(p.care, 1, func(int64) bool { return true })
	defer p.store.Free()
	packer := p.store.NewPacker()
	p.addRoots(packer)
	used := p.expand(packer, 0, 2)
	if len(used.Labels) == 0 {
		t.Fatal("the first use gave no labels")
	}
	p.must(packer.Begin(make([]uint64, 1), 2, 1))
	packer.Sort(&used.Batch, nil, nil)
	if len(used.Labels) != 0 {
		t.Errorf("a batch of no states has the labels %v", used.Labels)
	}
}
