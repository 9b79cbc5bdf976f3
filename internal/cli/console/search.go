package console

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// mostWorkers is far above any number of cores, and stops a slip of the finger
// from exhausting memory.
const mostWorkers = 1024

// Search holds the flags that limit and tune a search.
type Search struct{ options explore.Options }

// Register adds --workers, --max-states, --max-depth, --max-memory and --timeout.
func (s *Search) Register(cmd *cobra.Command) {
	CountFlag(cmd, &s.options.Workers, "workers", "threads that search (default: one for each core)", mostWorkers)
	s.RegisterBounds(cmd)
}

// RegisterStrict adds --strict.
func (s *Search) RegisterStrict(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.options.Strict, "strict", false, "fail on an empty proof, and on one that assumes that storing a state changes nothing")
}

// RegisterBounds is [Search.Register] without --workers.
func (s *Search) RegisterBounds(cmd *cobra.Command) {
	CountFlag(cmd, &s.options.MaxStates, "max-states", "stop a model's search at this many states", math.MaxInt64)
	CountFlag(cmd, &s.options.MaxDepth, "max-depth", "follow no path of more steps than this", math.MaxInt32)
	LimitFlags(cmd)
}

// Start returns the command's context, and options that draw a progress line on
// a terminal. Call stop before printing anything.
func (s *Search) Start(cmd *cobra.Command) (ctx context.Context, o explore.Options, stop func()) {
	o, progress := s.options, NewProgress(cmd)
	o.MaxMemory = MaxMemory(cmd)
	if progress.width > 0 {
		o.Progress = func(p explore.Progress) { progress.Show(describeProgress(p)) }
	}
	return cmd.Context(), o, progress.Clear
}

// SearchOptions returns the workers and the memory limit for a further search by
// a command that has [Search.Register]'s flags.
func SearchOptions(cmd *cobra.Command) explore.Options {
	workers, _ := strconv.Atoi(strings.ReplaceAll(cmd.Flags().Lookup("workers").Value.String(), "_", "")) // none is 0
	return explore.Options{Workers: workers, MaxMemory: MaxMemory(cmd)}
}

func describeProgress(p explore.Progress) string {
	rate := int64(float64(p.States) / max(p.Elapsed.Seconds(), 1e-3))
	return fmt.Sprintf("%s, %s a second, depth %d, %s, %s",
		style.Count(p.States, "state"), style.Number(rate), p.Depth, style.Bytes(p.Memory), p.Elapsed.Truncate(time.Second))
}
