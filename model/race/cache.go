package race

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/internal/lang/packed"
	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
)

// The game sees only a small part of a state, so some thousands of game states stand for
// millions of states. Its response is a function of the choice, the game state and the
// input alone, and is cached: one row for each key, with a cell for each of the model's
// actions. Most keys have a result, and their rows have cells only for the deliveries. Keys are compared whole, so a field that is added to one counts at once.
//
// A cell is written only with the one value that it can have, so workers may race to fill
// it. A full cache takes no more rows, and those responses are worked out each time.
// [Model.Retraces] reads the rows as the record of all that a search has asked of the game.

// An action is a choice, with where its responses are cached and who watches them.
type action struct {
	choice
	// index is its place among the model's own choices. Others have -1, and are
	// worked out each time.
	index  int
	column int // its cell in a row
	// watcher is told of each step of the policy, when a response is worked out.
	watcher game.Watcher
	visit   func(packed.Visit) // likewise, for a policy with features
	begun   func(*game.Turn)   // if not nil, is given the turn before it runs
}

// input is what the game learns in a step, beyond the choice and its game state.
type input struct {
	result    delivery
	noHandler bool   // no handler runs
	truth     uint64 // before the step, as far as the policy's events and calls read it
}

// A delivery is a [callback] as the game gets it: without its truth, and with one
// value of each gap.
type delivery struct {
	flags      flags
	pawn       Pawn
	time, fees int8
}

// A response is all that the game does in one step.
type response struct {
	effects Effects // but for the environment's side
	after   gameState
	// sent is the result that goes in flight, if any, without its truth. After a
	// delivery whose copy was committed, it has that copy's new gaps.
	sent     callback
	retagged flags // the kinds of result that have a new tag
	time     int8  // whether driving time went down, stood or went up
	moved    bool  // it ran a move, even one that never reached the engine
	restored bool  // it left the race as a late result's copy, perhaps with further fees

	// The rest is for a policy with features.
	draft     packed.Draft
	penalised bool
	wasPaused bool // when the pause key was pressed
	surplus   bool // the choice has an answer that no call asked for

	label uint32 // in a [standIn]
}

// cachedResponse returns what [Model.respond] does. The result must not be edited.
func (m *Model) cachedResponse(a *action, s *gameState, in input) *response {
	var cell *atomic.Pointer[response]
	if a.index >= 0 && !m.options.Unreduced {
		row := m.responses.find(s, in)
		if row == nil {
			row = m.responses.add(cacheKey{*s, in}, m.responses.widths[bit(a.event == Deliver)])
		}
		if row != nil {
			cell = &row.cells[a.column]
			if r := cell.Load(); r != nil {
				return r
			}
		}
	}
	respond := m.respond
	if m.design != nil {
		respond = m.design.respond
	}
	r := respond(a, s, in)
	if cell == nil {
		return new(r)
	}
	cell.Store(m.responses.intern(r))
	return cell.Load()
}

func bit(b bool) (one uint64) {
	if b {
		one = 1
	}
	return one
}

// hash spreads keys over the table. A field that it leaves out, or that outgrows its
// bits, costs only time.
func (s *gameState) hash(in input) uint64 {
	r := in.result
	h := bit(s.CircuitReady) | bit(s.WorldPaused)<<1 | bit(s.Healthy)<<2 | bit(s.MenuOpen)<<3 | bit(s.Finished)<<4 |
		uint64(s.Guard)<<9 | uint64(s.Possessed)<<11 | uint64(s.Handle)<<14 | uint64(s.sample.pawn)<<22 | uint64(s.Latches)<<26 |
		uint64(r.flags)<<42 | uint64(r.pawn)<<50 | uint64(r.time&3)<<58 | uint64(r.fees&7)<<60
	h |= bit(s.sample.oldRevision)<<5 | bit(s.sample.oldEpoch)<<6 | bit(in.noHandler)<<7
	h ^= (uint64(s.Own) ^ in.truth<<20) * 0xD6E8FEB86659FD93
	return bits.RotateLeft64((h^h>>32)*0x9E3779B97F4A7C15, 24)
}

// A responseCache holds the responses so far. Any number of workers can read it with no
// lock. The zero value is empty.
type responseCache struct {
	table atomic.Pointer[[]atomic.Pointer[cacheRow]] // open addressing, at most half full
	// full: there has been a key that it had no room for.
	full atomic.Bool
	// roomy: it is that of a [standIn], which has more game states and pays more for each response.
	roomy bool
	// widths counts the model's actions: those that are no delivery, and those that are.
	widths [2]int

	mu       sync.Mutex
	cells    int
	rows     []*cacheRow
	distinct map[response]*response // few enough to stay in the processor's cache
}

// newColumn returns that of a further action, before there are any rows.
func (c *responseCache) newColumn(e Event) int {
	width := &c.widths[bit(e == Deliver)]
	*width++
	return *width - 1
}

// A cacheRow has a cell for each of the model's deliveries if its key has a result, and else for each other choice.
type cacheRow struct {
	cacheKey
	cells []atomic.Pointer[response]
}

// cached returns the row's response to an action, or nil.
func (row *cacheRow) cached(a *action) *response {
	if (a.event == Deliver) != (row.result.flags != 0) {
		return nil
	}
	return row.cells[a.column].Load()
}

type cacheKey struct {
	gameState
	input
}

const (
	firstSlots = 256
	maxCells   = 1 << 23 // 64 MiB
)

// probe returns the row of a key, or else nil and the slot where it belongs.
func probe(table []atomic.Pointer[cacheRow], s *gameState, in input) (*cacheRow, *atomic.Pointer[cacheRow]) {
	for i := s.hash(in); ; i++ {
		slot := &table[i&uint64(len(table)-1)]
		if row := slot.Load(); row == nil || row.gameState == *s && row.input == in {
			return row, slot
		}
	}
}

// find returns the row of a key, or nil.
func (c *responseCache) find(s *gameState, in input) (row *cacheRow) {
	if table := c.table.Load(); table != nil {
		row, _ = probe(*table, s, in)
	}
	return row
}

// add is find that makes a row if there is room.
func (c *responseCache) add(key cacheKey, width int) *cacheRow {
	if c.full.Load() {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if row := c.find(&key.gameState, key.input); row != nil {
		return row
	}
	if c.cells >= maxCells && (!c.roomy || c.cells >= 4*maxCells) {
		c.full.Store(true)
		return nil
	}
	c.rows, c.cells = append(c.rows, &cacheRow{key, make([]atomic.Pointer[response], width)}), c.cells+width
	table, missing := c.table.Load(), c.rows[len(c.rows)-1:]
	if table == nil || 2*len(c.rows) > len(*table) {
		table, missing = new(make([]atomic.Pointer[cacheRow], max(firstSlots, 4*(len(c.rows)-1)))), c.rows
	}
	for _, row := range missing {
		_, slot := probe(*table, &row.gameState, row.input)
		slot.Store(row)
	}
	c.table.Store(table)
	return c.rows[len(c.rows)-1]
}

// intern returns the one copy of r.
func (c *responseCache) intern(r response) *response {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.distinct == nil {
		c.distinct = map[response]*response{}
	}
	kept := c.distinct[r]
	if kept == nil {
		kept = new(r)
		c.distinct[r] = kept
	}
	return kept
}
