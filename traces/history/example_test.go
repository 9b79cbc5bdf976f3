package history_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

// Four goroutines draw tickets, and a machine says what each draw may return.
func ExampleFromMachine() {
	var tickets atomic.Int64
	var recorder history.Recorder[string, int64]
	var wg sync.WaitGroup
	for client := range 4 {
		wg.Go(func() {
			for range 50 {
				recorder.Do(fmt.Sprint(client), "draw", func() int64 { return tickets.Add(1) })
			}
		})
	}
	wg.Wait()

	dispenser := model.Machine[int64]{
		Init:    []int64{0},
		Actions: []model.Action[int64]{{Name: "draw", Do: func(last *int64) { *last++ }}},
	}
	spec, err := history.FromMachine(dispenser, func(call history.Call[string, int64], action string, after *int64) bool {
		return call.In == action && (call.Pending || call.Out == *after)
	})
	if err != nil {
		panic(err)
	}
	result, err := history.Check(context.Background(), spec, recorder.Calls(), history.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Verdict)
	// Output: legal
}

// Two clients were both given the first ticket.
func ExampleCheck() {
	type call = history.Call[string, int]
	spec := history.Spec[int, string, int]{
		Init: []int{0},
		Step: func(last int, c call) []int {
			if !c.Pending && c.Out != last+1 {
				return nil
			}
			return []int{last + 1}
		},
	}
	result, err := history.Check(context.Background(), spec, []call{
		{Client: "ann", In: "draw", Out: 1, Start: 10, End: 30},
		{Client: "bob", In: "draw", Out: 1, Start: 20, End: 40},
	}, history.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Reason)
	fmt.Println("the last ticket was", result.Before)
	// Output:
	// no order of the calls explains call 2 by bob: draw -> 1
	// the last ticket was [1]
}
