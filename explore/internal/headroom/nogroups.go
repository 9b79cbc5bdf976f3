//go:build !linux

package headroom

import "math"

// share, in percent, allows for arrays that are copied as they grow.
const share = 50

// LeftInGroup returns the largest number, since only Linux has control groups.
func LeftInGroup() int64 { return math.MaxInt64 }
