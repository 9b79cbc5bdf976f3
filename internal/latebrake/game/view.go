package game

import (
	"math/bits"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/policy"
)

// A View holds facts that the game can read: bit f is the value of fact f.
// Package policy does not compile if one of those has no room here.
type View uint64

// Has reports whether a fact is true.
func (v View) Has(f policy.Fact) bool { return v>>f&1 != 0 }

// Facts returns v in the form that conditions read.
func (v View) Facts() policy.Facts { return policy.Facts{uint64(v)} }

// View returns the value of each latch, and of each fact of the kind [policy.Observed].
func (g *Game) View() View {
	hasPawn := g.Player.Exists()
	return 1<<policy.GuardFact(g.Guard) |
		bit(policy.HasPawn, hasPawn) |
		bit(policy.SameAddress, hasPawn && g.Handle.Exists() && g.Handle.Address == g.Player.Address) |
		bit(policy.SamePawn, hasPawn && g.Handle.ID == g.Player.ID) |
		bit(policy.ChassisReady, hasPawn && g.Healthy) |
		bit(policy.CircuitReady, g.CircuitReady) |
		bit(policy.WorldPaused, g.WorldPaused) |
		bit(policy.MenuOpen, g.MenuOpen) |
		bit(policy.Finished, g.Race.Finished()) |
		View(g.Latches)<<policy.FirstLatch
}

func bit(f policy.Fact, on bool) View {
	var b View
	if on {
		b = 1
	}
	return b << f
}

// A ViewCache is a direct-mapped cache of something that follows from a view and
// from a few more bits. Any number of goroutines can use it. The zero value is empty.
type ViewCache[V any] struct {
	slots [1 << cacheBits]atomic.Pointer[cacheEntry[V]]
}

const cacheBits = 12

type cacheEntry[V any] struct {
	view  View
	extra uint64
	value V
}

// Get returns the value for a view and the extra bits. It calls compute if it lacks that.
func (c *ViewCache[V]) Get(view View, extra uint64, compute func() V) V {
	slot := &c.slots[(uint64(view)^bits.RotateLeft64(extra, 32))*0x9E3779B97F4A7C15>>(64-cacheBits)]
	e := slot.Load()
	if e == nil || e.view != view || e.extra != extra {
		e = &cacheEntry[V]{view, extra, compute()}
		slot.Store(e)
	}
	return e.value
}
