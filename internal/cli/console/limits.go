package console

import (
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/latebrake-tools/modelcheck/internal/text/style"
)

// limits are what --timeout and --max-memory say. [Execute] enforces them.
type limits struct {
	timeout       time.Duration
	hasMemoryFlag bool
	memory        int64
	usualMemory   int64 // the command's own default, if it has one
}

func limitsOf(cmd *cobra.Command) (l limits) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if v, ok := flag.Value.(*value); ok && v.limit != nil {
			v.limit(&l)
		}
	})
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

// TimeoutFlag adds --timeout, which ends the command's context.
func TimeoutFlag(cmd *cobra.Command) {
	var timeout time.Duration
	TimeFlag(cmd, &timeout, "timeout", "stop after this long, such as 30s or 5m")
	cmd.Flags().Lookup("timeout").Value.(*value).limit = func(l *limits) { l.timeout = timeout }
}

// MemoryFlag adds --max-memory, which ends the command's context. Its default is
// most of what is free, and no more than usual unless that is 0.
func MemoryFlag(cmd *cobra.Command, usual int64) {
	var size int64
	otherwise := "most of what is free"
	if usual > 0 {
		otherwise = style.Size(usual) + ", if that is free"
	}
	usage := "stop at this much memory, such as 2GiB (default: " + otherwise + ")"
	flag := addFlag(cmd, "max-memory", "SIZE", usage, func(text string) (err error) {
		size, err = parseSize(text)
		return err
	})
	flag.limit = func(l *limits) { l.hasMemoryFlag, l.memory, l.usualMemory = true, size, usual }
	Complete(cmd, "max-memory")
}

// LimitFlags adds --timeout and --max-memory.
func LimitFlags(cmd *cobra.Command) {
	TimeoutFlag(cmd)
	MemoryFlag(cmd, 0)
}

// MaxMemory returns the memory limit in force for a command that has [MemoryFlag].
func MaxMemory(cmd *cobra.Command) int64 { return runOf(cmd).maxMemory }
