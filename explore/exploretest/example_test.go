package exploretest_test

import (
	"testing"

	"github.com/latebrake-tools/modelcheck/explore/exploretest"
	"github.com/latebrake-tools/modelcheck/model"
)

// A buffered channel is held to a machine of a two-place semaphore.
func TestAChannelIsASemaphore(t *testing.T) {
	m := model.Machine[int]{Init: []int{0}, Actions: []model.Action[int]{
		{Name: "acquire", Do: func(held *int) { *held = min(*held+1, 2) }},
		{Name: "release", When: func(held *int) bool { return *held > 0 }, Do: func(held *int) { *held-- }},
	}}
	exploretest.Conform(t, m, exploretest.Implementation[int, chan bool, int]{
		New: func(int) chan bool { return make(chan bool, 2) },
		Do: func(c chan bool, action string) error {
			if action == "release" {
				<-c
			} else if len(c) < cap(c) {
				c <- true
			}
			return nil
		},
		Observe: func(c chan bool) int { return len(c) },
		Expect:  func(held *int) int { return *held },
	})
}
