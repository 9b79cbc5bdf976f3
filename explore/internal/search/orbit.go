package search

import (
	"bytes"
	"hash/maphash"
	"math"
	"sync"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
)

// Symmetry reduction. The machine's symmetries generate a group, and a state's orbit is
// all that the group makes of it. The search stores only the orbit's canonical member:
// the one with the least key. That depends on the orbit alone, so two states are merged
// exactly if some sequence of symmetries leads from one to the other.
//
// The symmetries are opaque functions, so the only way to the least member is to list
// the orbit, breadth first. A small orbit is listed each time. A large one is listed
// about once: a greedy descent takes nearly all its members to the same few local
// minima, and the canonical member is cached for each of those. A machine that has a
// Canonical function picks the member itself.

// smallOrbit is the size up to which an orbit is simply listed each time.
const smallOrbit = 24

var orbitSeed = maphash.MakeSeed()

// An orbit is a set of state keys, in the order in which they were added.
type orbit struct {
	text  []byte
	ends  []int
	slots []uint32 // by hash: an index plus one
}

func (o *orbit) reset() {
	o.text, o.ends, o.slots = o.text[:0], append(o.ends[:0], 0), zeroed(o.slots, 4*32)
}

func (o *orbit) size() int { return len(o.ends) - 1 }

func (o *orbit) key(i int) []byte { return o.text[o.ends[i]:o.ends[i+1]] }

func (o *orbit) bytes() int64 { return int64(cap(o.text) + 8*cap(o.ends) + 4*cap(o.slots)) }

// slot returns where key is, or where it belongs.
func (o *orbit) slot(key []byte) *uint32 {
	for i := maphash.Bytes(orbitSeed, key); ; i++ {
		if slot := &o.slots[i&uint64(len(o.slots)-1)]; *slot == 0 || bytes.Equal(o.key(int(*slot-1)), key) {
			return slot
		}
	}
}

func (o *orbit) add(key []byte) {
	slot := o.slot(key)
	if *slot != 0 {
		return
	}
	o.text = append(o.text, key...)
	o.ends = append(o.ends, len(o.text))
	*slot = uint32(o.size())
	if 2*o.size() > len(o.slots) {
		o.slots = zeroed(o.slots, 4*len(o.slots))
		for i := range o.size() {
			*o.slot(o.key(i)) = uint32(i + 1)
		}
	}
}

func (o *orbit) least() []byte {
	least := o.key(0)
	for i := range o.size() {
		if bytes.Compare(o.key(i), least) < 0 {
			least = o.key(i)
		}
	}
	return least
}

// A canonicalCache remembers the least key of large orbits, by a key in each.
type canonicalCache struct {
	least sync.Map // of string to []byte
	bytes atomic.Int64
}

// A permuter is one worker's means of applying the machine's symmetries. It has a
// codec of its own, whose states last only until the next call.
type permuter[S any] struct {
	x *expander[S]
	slot[S]
	orbit      orbit
	best, move []byte
}

// apply renames the loaded state.
func (r *permuter[S]) apply(symmetry, times int) {
	r.x.role, r.x.index = inSymmetry, symmetry
	for range times {
		r.x.machine.Symmetries[symmetry](&r.State)
	}
}

// result returns the key of the loaded state, valid until the next call.
func (r *permuter[S]) result() []byte {
	r.move = r.codec.AppendKey(r.move[:0], &r.Cell)
	return r.move
}

func (r *permuter[S]) renamed(key []byte, symmetry int) []byte {
	r.load(key)
	r.apply(symmetry, 1)
	return r.result()
}

// list fills o with the orbit of key, nearest first, and stops once it has more
// than limit members. It reports whether the orbit is whole.
func (r *permuter[S]) list(o *orbit, key []byte, limit int) bool {
	o.reset()
	o.add(key)
	for i := 0; i < o.size(); i++ {
		if o.size() > limit {
			return false
		}
		if i%1024 == 1023 {
			r.x.checkLimits(o.bytes())
		}
		for symmetry := range r.x.machine.Symmetries {
			o.add(r.renamed(o.key(i), symmetry))
		}
	}
	return true
}

// chosen returns the key that the machine's own Canonical gives, valid until the next call.
func (r *permuter[S]) chosen(key []byte) []byte {
	r.x.role, r.x.index = inSymmetry, len(r.x.machine.Symmetries)
	r.x.machine.Canonical(r.load(key))
	return r.result()
}

// canonical returns the key that stands for the orbit of cell, valid until the next call.
func (r *permuter[S]) canonical(cell *raw.Cell[S]) []byte {
	r.best = r.codec.AppendKey(r.best[:0], cell)
	if r.x.machine.Canonical != nil {
		return r.chosen(r.best)
	}
	if whole := r.list(&r.orbit, r.best, smallOrbit); whole {
		return r.orbit.least()
	}
	r.best = append(r.best[:0], r.orbit.least()...)
	for r.descend() {
	}
	cache := &r.x.canonicals
	if least, known := cache.least.Load(string(r.best)); known {
		return least.([]byte)
	}
	r.list(&r.orbit, r.best, math.MaxInt)
	least := bytes.Clone(r.orbit.least())
	cache.least.Store(string(r.best), least)
	cache.bytes.Add(int64(2*len(least)) + 160) // with the map's own share
	return least
}

// descend tries each symmetry on r.best, also as seen through each power of
// every other: a swap seen through a rotation is any swap of neighbours. It
// reports whether r.best got less.
func (r *permuter[S]) descend() (improved bool) {
	const maxPeriod = 64
	for outer := range r.x.machine.Symmetries {
		period := r.period(r.best, outer, maxPeriod)
		for inner := range r.x.machine.Symmetries {
			for turns := range period {
				r.load(r.best)
				r.apply(outer, turns)
				r.apply(inner, 1)
				r.apply(outer, (period-turns)%period)
				moved := r.result()
				if bytes.Compare(moved, r.best) < 0 {
					r.best, improved = append(r.best[:0], moved...), true
				}
			}
		}
	}
	r.x.checkLimits(0)
	return improved
}

// period returns how often a symmetry must be applied to give key again, or 0 if
// that is more than limit.
func (r *permuter[S]) period(key []byte, symmetry, limit int) int {
	r.load(key)
	for n := 1; n <= limit; n++ {
		r.apply(symmetry, 1)
		moved := r.result()
		if bytes.Equal(moved, key) {
			return n
		}
	}
	return 0
}
