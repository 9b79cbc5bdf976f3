package race

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
)

// The game sees only a small part of a state, so some thousands of situations
// stand for all the states. What it does in each is worked out once.

// An act is a choice, ready to be made.
type act struct {
	choice
	// index is its place among the model's own choices. Others have -1, and are
	// worked out each time.
	index int
	// watcher is told of each step of the policy, when a reaction is worked out.
	watcher game.Watcher
}

// news is what the game learns in a step, beyond the choice and its situation.
type news struct {
	result  delivery
	unheard bool // no handler runs
}

// A delivery is a [callback] as the game gets it: without its truth, and with one
// value of each gap.
type delivery struct {
	flags      flags
	pawn       Pawn
	time, fees int8
}

// A reaction is all that the game does in one step.
type reaction struct {
	effects Effects // but for the environment's side
	after   situation
	// sent is the result that goes in flight, if any, without its truth. After a
	// delivery whose copy was committed, it has that copy's new gaps.
	sent     callback
	retagged flags // the kinds of result that have a new tag
	time     int8  // whether driving time went down, stood or went up
	moved    bool  // it ran a move, even one that never reached the engine
	restored bool  // it left the race as a late result's copy, perhaps with further fees
}

// recall is react, but remembers. The result must not be edited.
func (m *Model) recall(a *act, s *situation, n news) *reaction {
	var cell *atomic.Pointer[reaction]
	if a.index >= 0 && !m.options.Unreduced {
		key := s.key(n)
		row := m.memo.find(key)
		if row == nil {
			row = m.memo.add(key, encounter{*s, n}, len(m.tried))
		}
		if row != nil {
			cell = &row[a.index]
			if r := cell.Load(); r != nil {
				return r
			}
		}
	}
	r := m.react(&a.choice, s, n, a.watcher)
	if cell == nil {
		return new(r)
	}
	cell.Store(m.memo.share(r))
	return cell.Load()
}

// key packs all that a reaction depends on. It is never zero.
func (s *situation) key(n news) uint64 {
	on := func(b bool) (bit uint64) {
		if b {
			bit = 1
		}
		return bit
	}
	r := n.result
	return 1 | on(s.CircuitReady)<<1 | on(s.WorldPaused)<<2 | on(s.Healthy)<<3 | on(s.MenuOpen)<<4 | on(s.Finished)<<5 |
		on(s.sample.oldRevision)<<6 | on(s.sample.oldEpoch)<<7 | on(n.unheard)<<8 |
		uint64(s.Guard)<<9 | uint64(s.Possessed)<<11 | uint64(s.Handle)<<14 | uint64(s.sample.pawn)<<22 | uint64(s.Latches)<<26 |
		uint64(r.flags)<<42 | uint64(r.pawn)<<50 | uint64(r.time&3)<<58 | uint64(r.fees&7)<<60
}

// A memo holds the reactions so far. Any number of workers can read it with no
// lock. The zero value is empty.
type memo struct {
	table atomic.Pointer[[]memoSlot] // open addressing, at most half full
	// full: there has been an encounter that it had no room for.
	full atomic.Bool

	mu       sync.Mutex
	rows     []memoRow
	distinct map[reaction]*reaction // few enough to stay in the processor's cache
}

// A memoRow has a cell for each of the model's choices.
type memoRow struct {
	encounter
	cells []atomic.Pointer[reaction]
}

type encounter struct {
	situation
	news
}

type memoSlot struct {
	key   atomic.Uint64 // stored last
	cells []atomic.Pointer[reaction]
}

const (
	firstSlots = 256
	mostCells  = 1 << 23 // 64 MiB
)

// probe returns the slot that holds key, and true; or the one where it belongs.
func probe(table []memoSlot, key uint64) (*memoSlot, bool) {
	mask := uint64(len(table) - 1)
	for i := bits.RotateLeft64((key^key>>32)*0x9E3779B97F4A7C15, 24); ; i++ {
		slot := &table[i&mask]
		if held := slot.key.Load(); held == key || held == 0 {
			return slot, held == key
		}
	}
}

// find returns the cells of an encounter, or nil.
func (m *memo) find(key uint64) []atomic.Pointer[reaction] {
	if table := m.table.Load(); table != nil {
		if slot, found := probe(*table, key); found {
			return slot.cells
		}
	}
	return nil
}

// add is find that makes a row if there is room.
func (m *memo) add(key uint64, at encounter, width int) []atomic.Pointer[reaction] {
	if m.full.Load() {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if cells := m.find(key); cells != nil {
		return cells
	}
	if len(m.rows)*width >= mostCells {
		m.full.Store(true)
		return nil
	}
	m.rows = append(m.rows, memoRow{at, make([]atomic.Pointer[reaction], width)})
	table, missing := m.table.Load(), m.rows[len(m.rows)-1:]
	if table == nil || 2*len(m.rows) > len(*table) {
		table, missing = new(make([]memoSlot, max(firstSlots, 4*(len(m.rows)-1)))), m.rows
	}
	for _, row := range missing {
		key := row.key(row.news)
		slot, _ := probe(*table, key)
		slot.cells = row.cells
		slot.key.Store(key)
	}
	m.table.Store(table)
	return missing[len(missing)-1].cells
}

// share returns the one copy of r.
func (m *memo) share(r reaction) *reaction {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.distinct == nil {
		m.distinct = map[reaction]*reaction{}
	}
	kept := m.distinct[r]
	if kept == nil {
		kept = new(r)
		m.distinct[r] = kept
	}
	return kept
}
