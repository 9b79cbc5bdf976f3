//go:build darwin

package headroom

import "golang.org/x/sys/unix"

// available goes by the kernel's own percentage of memory that is free or can be
// reclaimed, which memory_pressure(1) prints.
func available() (int64, bool) {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return 0, false
	}
	percent, err := unix.SysctlUint32("kern.memorystatus_level")
	return int64(total / 100 * uint64(percent)), err == nil
}
