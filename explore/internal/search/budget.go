package search

import (
	"fmt"
	"sync"

	"github.com/latebrake-tools/modelcheck/explore/internal/headroom"
)

// smallSearch is the size in bytes below which a search does not ask the system
// how much memory there is, which would take longer than the search.
const smallSearch = 4 << 20

// A budget is the memory that a search may use.
type budget struct {
	limit  int64 // 0: ask the system
	ask    sync.Once
	system int64
}

func (b *budget) allows(bytes int64) bool {
	return b.limit == 0 && bytes < smallSearch || bytes <= b.total()
}

func (b *budget) total() int64 {
	if b.limit > 0 {
		return b.limit
	}
	b.ask.Do(func() { b.system = headroom.Usable() })
	return b.system
}

func (b *budget) reached() string {
	amount, unit := float64(b.total()), "bytes"
	for _, larger := range [...]string{"KiB", "MiB", "GiB"} {
		if amount >= 1024 {
			amount, unit = amount/1024, larger
		}
	}
	return fmt.Sprintf("memory limit of %.4g %s reached", amount, unit)
}
