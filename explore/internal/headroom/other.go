//go:build !darwin && !windows

package headroom

import "os"

func available() (int64, bool) { return availableIn(os.DirFS("/")) }
