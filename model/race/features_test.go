package race

import (
	"slices"
	"testing"

	"github.com/latebrake-tools/modelcheck/policy"
)

// The language checks a policy without this package, and so states these things itself.
func TestTheLanguageKnowsTheStartAndTheEvents(t *testing.T) {
	p, err := policy.Load("latebrake-next")
	if err != nil {
		t.Fatal(err)
	}
	host, read := p.Features.Machine.Host, Reader(policy.Facts{0, ^uint64(0)})
	var starts []policy.Facts
	for _, s := range New(p, Options{}).initial() {
		starts = append(starts, read(&s))
	}
	if !slices.Equal(starts, host.Starts) {
		t.Errorf("the race starts with the facts %x, and the language has %x", starts, host.Starts)
	}
	var names []string
	for e := Tick; e < eventCount; e++ {
		if !slices.Contains(host.Events, kinds[e].name) {
			names = append(names, kinds[e].name)
		}
	}
	if !slices.Equal(names, host.Happenings) {
		t.Errorf("the race has the events %v, and the language %v", names, host.Happenings)
	}
}
