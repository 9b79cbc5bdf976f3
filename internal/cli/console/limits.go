package console

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/explore"
	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// TimeoutFlag adds --timeout, which ends the command's context.
func TimeoutFlag(cmd *cobra.Command) {
	TimeFlag(cmd, new(time.Duration), "timeout", "stop after this long, such as 30s or 5m")
}

// A memoryLimit is what --max-memory says, and the command's own default. Either may be 0.
type memoryLimit struct{ given, usual int64 }

// MemoryFlag adds --max-memory, which ends the command's context. Its default is
// most of what is free, and no more than usual unless that is 0.
func MemoryFlag(cmd *cobra.Command, usual int64) {
	limit, otherwise := &memoryLimit{usual: usual}, "most of what is free"
	if usual > 0 {
		otherwise = style.Size(usual) + ", if that is free"
	}
	addFlag(cmd, limit, "max-memory", "SIZE", "stop at this much memory, such as 2GiB (default: "+otherwise+")", func(text string) (err error) {
		limit.given, err = parseSize(text)
		return err
	})
	Complete(cmd, "max-memory")
}

func (l *memoryLimit) bytes(free func() int64) int64 {
	if l.given > 0 {
		return l.given
	}
	return min(cmp.Or(l.usual, math.MaxInt64), free())
}

// MaxMemory returns the memory limit in force for a command that has [MemoryFlag].
func MaxMemory(cmd *cobra.Command) int64 { return runOf(cmd).maxMemory }

// LimitFlags adds --timeout and --max-memory.
func LimitFlags(cmd *cobra.Command) {
	TimeoutFlag(cmd)
	MemoryFlag(cmd, 0)
}

// BoundFlags adds --max-states, --max-depth and [LimitFlags].
func BoundFlags(cmd *cobra.Command) {
	CountFlag(cmd, new(int64), "max-states", "stop a model's search at this many states", math.MaxInt64)
	CountFlag(cmd, new(int), "max-depth", "follow no path of more steps than this", math.MaxInt32)
	LimitFlags(cmd)
}

// SearchFlags adds --workers and [BoundFlags].
func SearchFlags(cmd *cobra.Command) {
	const most = 1024 // far above any number of cores; a slip of the finger must not exhaust memory
	CountFlag(cmd, new(int), "workers", "threads that search (default: one for each core)", most)
	BoundFlags(cmd)
}

// SearchOptions returns what the command's flags say of a search, which on a terminal
// shows its progress.
func SearchOptions(cmd *cobra.Command) explore.Options {
	o := explore.Options{
		Workers: valueOf[int](cmd, "workers"), MaxStates: valueOf[int64](cmd, "max-states"),
		MaxDepth: valueOf[int](cmd, "max-depth"), MaxMemory: MaxMemory(cmd),
	}
	o.Strict, _ = cmd.Flags().GetBool("strict") // false where there is no such flag
	if IsTerminal(cmd.ErrOrStderr()) {
		o.Progress = func(p explore.Progress) { ShowProgress(cmd, describeProgress(p)) }
	}
	return o
}

func describeProgress(p explore.Progress) string {
	rate := int64(float64(p.States) / max(p.Elapsed.Seconds(), 1e-3))
	return fmt.Sprintf("%s, %s a second, depth %d, %s, %s",
		style.Count(p.States, "state"), style.Number(rate), p.Depth, style.Bytes(p.Memory), p.Elapsed.Truncate(time.Second))
}
