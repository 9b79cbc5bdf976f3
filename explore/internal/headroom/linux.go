//go:build linux

package headroom

import "os"

// share, in percent, leaves room for the model's own garbage and for others.
const share = 80

func available() (int64, bool) { return availableIn(os.DirFS("/")) }
