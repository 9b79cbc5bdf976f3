package mutate

import (
	"context"
	"strings"
	"testing"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/subject"
	"github.com/latebrake-tools/modelcheck/internal/testkit/lockfile"
	"github.com/latebrake-tools/modelcheck/invariants"
)

func lock(t *testing.T) subject.Editable {
	t.Helper()
	source, err := lockfile.Parse("a.lock", lockfile.Sound)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestShardsShareOutEveryMutantOnce(t *testing.T) {
	for i := range 20 {
		takers := 0
		for index := 1; index <= 3; index++ {
			if (Shard{index, 3}).has(i) {
				takers++
			}
		}
		if takers != 1 {
			t.Errorf("%d shards take mutant %d", takers, i)
		}
	}
}

func TestAnInterruptedRunIsUndecided(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err := Run(ctx, lock(t), Options{Search: explore.Options{Workers: 1}, Progress: func(int, int) { cancel() }})
	if err != nil || r.Verdict() != invariants.Undecided || r.Idle != nil {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestTheLimitThatStopsTheSourcesOwnCheckIsNamed(t *testing.T) {
	_, err := Run(t.Context(), lock(t), Options{Search: explore.Options{MaxStates: 2}})
	if err == nil || !strings.HasSuffix(err.Error(), "state limit of 2 reached") {
		t.Errorf("got %v", err)
	}
}

func TestAMutantThatOutgrowsItsShareOfMemoryIsTriedAlone(t *testing.T) {
	r, err := Run(t.Context(), lock(t), Options{
		leastShare: 1, Search: explore.Options{Workers: 1 << 20, MaxMemory: 1 << 30},
	})
	if err != nil || r.Undecided > 0 || r.Killed == 0 {
		t.Errorf("got %+v, %v", r, err)
	}
}
