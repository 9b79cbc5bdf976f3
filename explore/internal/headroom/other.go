//go:build !linux && !darwin

package headroom

// share, in percent, allows for arrays that are copied as they grow.
const share = 40

func available() (int64, bool) { return 0, false }
