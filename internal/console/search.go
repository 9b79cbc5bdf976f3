package console

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/style"
)

// mostWorkers is far above any number of cores, and stops a slip of the finger
// from exhausting memory.
const mostWorkers = 1024

// Search holds the flags that limit and tune a search.
type Search struct {
	options explore.Options
	timeout time.Duration
}

// Register adds --workers, --max-states, --max-depth, --max-memory and --timeout.
func (s *Search) Register(cmd *cobra.Command) {
	CountFlag(cmd, &s.options.Workers, "workers", "threads that search (default: one for each core)", mostWorkers)
	s.RegisterBounds(cmd)
	SizeFlag(cmd, &s.options.MaxMemory, "max-memory", "stop at this much memory, such as 2GiB (default: most of what is free)")
}

// RegisterStrict adds --strict.
func (s *Search) RegisterStrict(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.options.Strict, "strict", false, "fail on an empty proof, and on one that assumes that storing a state changes nothing")
}

// RegisterBounds adds only --max-states, --max-depth and --timeout.
func (s *Search) RegisterBounds(cmd *cobra.Command) {
	CountFlag(cmd, &s.options.MaxStates, "max-states", "stop a model's search at this many states", math.MaxInt64)
	CountFlag(cmd, &s.options.MaxDepth, "max-depth", "follow no path of more steps than this", math.MaxInt32)
	TimeFlag(cmd, &s.timeout, "timeout", "stop after this long, such as 30s or 5m")
}

// Start starts the clock of --timeout, and returns options that draw a progress
// line on a terminal. Call stop before printing anything.
func (s *Search) Start(cmd *cobra.Command) (ctx context.Context, o explore.Options, stop func()) {
	ctx, cancel := cmd.Context(), func() {}
	if s.timeout > 0 {
		ctx, cancel = context.WithTimeout(ctx, s.timeout)
	}
	o, progress := s.options, NewProgress(cmd)
	if progress.width > 0 {
		o.Progress = func(p explore.Progress) { progress.Show(describeProgress(p)) }
	}
	return ctx, o, func() {
		cancel()
		progress.Clear()
	}
}

func describeProgress(p explore.Progress) string {
	rate := int64(float64(p.States) / max(p.Elapsed.Seconds(), 1e-3))
	return fmt.Sprintf("%s, %s a second, depth %d, %s, %s",
		style.Count(p.States, "state"), style.Number(rate), p.Depth, style.Bytes(p.Memory), p.Elapsed.Truncate(time.Second))
}
