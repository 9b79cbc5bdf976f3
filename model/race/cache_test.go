package race

import (
	"math/rand/v2"
	"testing"

	"github.com/latebrake-tools/modelcheck/internal/latebrake/game"
)

// Gates is no part of the hash, so keys that differ only there collide.
func TestTheCacheKeepsOneRowForEachKey(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var cache responseCache
	rows := map[cacheKey]*cacheRow{}
	for range 5000 {
		var key cacheKey
		key.Latches, key.Gates = uint16(random.IntN(50)), game.Gates(random.IntN(4))
		key.noHandler, key.result.fees = random.IntN(2) == 0, int8(8*random.IntN(3))
		if found := cache.find(&key.gameState, key.input); found != rows[key] {
			t.Fatalf("%+v has the row %+v, want %+v", key, found, rows[key])
		}
		rows[key] = cache.add(key, 1)
		if rows[key].cacheKey != key {
			t.Fatalf("%+v was given the row of %+v", key, rows[key].cacheKey)
		}
	}
	if len(cache.rows) != len(rows) || len(rows) < 2*firstSlots {
		t.Errorf("%d rows for %d keys", len(cache.rows), len(rows))
	}
}
