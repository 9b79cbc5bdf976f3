package console

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// limits are what --timeout and --max-memory say. [Execute] enforces them.
type limits struct {
	timeout     time.Duration
	heedsMemory bool
	memory      int64
	usualMemory int64 // the command's own default, if it has one
}

// A limitFlag leads from a command's flag to the limit that it sets.
type limitFlag struct {
	*value
	apply func(*limits)
}

func limitsOf(cmd *cobra.Command) (l limits) {
	for _, name := range []string{"timeout", "max-memory"} {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			if limit, is := flag.Value.(limitFlag); is {
				limit.apply(&l)
			}
		}
	}
	return l
}

func (l limits) memoryOr(system func() int64) int64 {
	switch {
	case l.memory > 0:
		return l.memory
	case l.usualMemory > 0:
		return min(l.usualMemory, system())
	}
	return system()
}

func markLimit(cmd *cobra.Command, name string, apply func(*limits)) {
	flag := cmd.Flags().Lookup(name)
	flag.Value = limitFlag{flag.Value.(*value), apply}
}

// TimeoutFlag adds --timeout, which ends the command's context.
func TimeoutFlag(cmd *cobra.Command) {
	var timeout time.Duration
	TimeFlag(cmd, &timeout, "timeout", "stop after this long, such as 30s or 5m")
	markLimit(cmd, "timeout", func(l *limits) { l.timeout = timeout })
}

// MemoryFlag adds --max-memory, which ends the command's context. Its default is
// most of what is free, and no more than usual unless that is 0.
func MemoryFlag(cmd *cobra.Command, usual int64) {
	var size int64
	otherwise := "most of what is free"
	if usual > 0 {
		otherwise = style.Size(usual) + ", if that is free"
	}
	SizeFlag(cmd, &size, "max-memory", "stop at this much memory, such as 2GiB (default: "+otherwise+")")
	markLimit(cmd, "max-memory", func(l *limits) { l.heedsMemory, l.memory, l.usualMemory = true, size, usual })
}

// LimitFlags adds --timeout and --max-memory.
func LimitFlags(cmd *cobra.Command) {
	TimeoutFlag(cmd)
	MemoryFlag(cmd, 0)
}

// MaxMemory returns the memory limit in force for a command that has [MemoryFlag].
func MaxMemory(cmd *cobra.Command) int64 { return runOf(cmd).maxMemory }
