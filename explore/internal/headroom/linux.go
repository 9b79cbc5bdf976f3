//go:build linux

package headroom

import "os"

// share, in percent, leaves room for the model's own garbage and for others.
const share = 80

func available() (int64, bool) { return availableIn(os.DirFS("/")) }

// LeftInGroup returns the bytes that the process's control groups have left, or
// the largest number if they set no limit.
func LeftInGroup() int64 { return leftInGroup(os.DirFS("/")) }
