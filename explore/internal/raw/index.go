package raw

import (
	"math/bits"
	"runtime"
	"sync/atomic"
)

// Absent is the number of a key that is not in an [Index].
const Absent = ^uint32(0)

// An Index numbers keys of one width, and finds them again by their hashes.
//
// A slot is zero, or holds a key's number plus one, with some bits of its hash
// in the bits left over. A key is found only by comparing all of it. The vector
// code and the portable code place entries differently, so an Index must keep to one.
type Index struct {
	Slots []uint32 // a power of two, at least 64, and never all in use
	Keys  []uint64 // by number, with room for all that will be added
	Width int      // of a key, in words
}

// shift turns a hash into a position in Slots.
func (x *Index) shift() uint { return uint(64 - bits.TrailingZeros(uint(len(x.Slots)))) }

// A Query is a list of keys to be looked up in an [Index].
type Query struct {
	Keys, Hashes []uint64
	// Numbers gets each key's number, or Absent.
	Numbers []uint32
	// Added gets the position of each key that was added. It must have room.
	Added []uint32
}

// Lookup answers q in order. It adds up to room missing keys, numbered from next,
// and returns how many. Calls with no room may run beside one that has some.
func (x *Index) Lookup(q *Query, next, room int) (added int) {
	n := len(q.Hashes)
	if n == 0 {
		return 0
	}
	room = max(0, min(room, n))
	// The vector code checks no bounds.
	_, _, _, _ = q.Keys[:n*x.Width], q.Numbers[:n], q.Added[:room], x.Keys[:(next+room)*x.Width]
	if hasVectors {
		return lookVector(x, q, x.shift(), next, room)
	}
	return x.lookupPortable(q, next, room)
}

// Insert adds slots for keys that are in Keys, numbered from first, and that have
// none yet. Calls may run beside each other.
func (x *Index) Insert(hashes []uint64, first int) {
	if hasVectors {
		enterVector(x, hashes, x.shift(), first)
	} else {
		x.insertPortable(hashes, first)
	}
}

// prefetchRun is how many cache misses the portable code tries to overlap.
const prefetchRun = 128

// prefetch reads the slots of the first hashes, and the keys that they point to.
func (x *Index) prefetch(hashes []uint64, keys bool) {
	shift, mask, sum := x.shift(), uint32(len(x.Slots)-1), uint64(0)
	hashes = hashes[:min(prefetchRun, len(hashes))]
	for _, h := range hashes {
		sum += uint64(atomic.LoadUint32(&x.Slots[h>>shift]))
	}
	for i := 0; keys && i < len(hashes); i++ {
		if entry := atomic.LoadUint32(&x.Slots[hashes[i]>>shift]); entry != 0 && (entry^uint32(hashes[i]))&^mask == 0 {
			sum += x.Keys[int(entry&mask-1)*x.Width]
		}
	}
	runtime.KeepAlive(sum)
}

func (x *Index) lookupPortable(q *Query, next, room int) (added int) {
	shift, mask := x.shift(), uint32(len(x.Slots)-1)
	for j, h := range q.Hashes {
		if j%prefetchRun == 0 {
			x.prefetch(q.Hashes[j:], true)
		}
		key, tag := q.Keys[j*x.Width:][:x.Width], uint32(h)&^mask
		for i := uint32(h >> shift); ; i = (i + 1) & mask {
			entry := atomic.LoadUint32(&x.Slots[i])
			if entry == 0 {
				q.Numbers[j] = Absent
				if added < room {
					q.Numbers[j], q.Added[added] = uint32(next+added), uint32(j)
					copy(x.Keys[(next+added)*x.Width:], key)
					added++
					atomic.StoreUint32(&x.Slots[i], tag|uint32(next+added))
				}
				break
			}
			if number := entry&mask - 1; entry&^mask == tag && x.is(number, key) {
				q.Numbers[j] = number
				break
			}
		}
	}
	return added
}

func (x *Index) is(number uint32, key []uint64) bool {
	var differ uint64
	for i, word := range x.Keys[int(number)*len(key):][:len(key)] {
		differ |= word ^ key[i]
	}
	return differ == 0
}

func (x *Index) insertPortable(hashes []uint64, first int) {
	shift, mask := x.shift(), uint32(len(x.Slots)-1)
	for j, h := range hashes {
		if j%prefetchRun == 0 {
			x.prefetch(hashes[j:], false)
		}
		entry := uint32(h)&^mask | uint32(first+j+1)
		for i := uint32(h >> shift); atomic.LoadUint32(&x.Slots[i]) != 0 || !atomic.CompareAndSwapUint32(&x.Slots[i], 0, entry); {
			i = (i + 1) & mask
		}
	}
}
