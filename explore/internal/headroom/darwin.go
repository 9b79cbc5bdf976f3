//go:build darwin

package headroom

import "golang.org/x/sys/unix"

// share, in percent, is of all the memory, and allows for arrays that are
// copied as they grow.
const share = 30

func available() (int64, bool) {
	bytes, err := unix.SysctlUint64("hw.memsize")
	return int64(bytes), err == nil
}
