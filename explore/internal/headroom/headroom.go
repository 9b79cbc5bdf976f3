// Package headroom finds out how much memory a search can take without being
// killed for it.
package headroom

import (
	"os"
	"runtime"
)

// unknown is assumed to be available where the system cannot be asked.
const unknown = 4 << 30

// Usable returns, in bytes, most of the memory that is available now.
func Usable() int64 {
	bytes, ok := available()
	if !ok {
		bytes = unknown
	}
	return Share(bytes)
}

// Share returns the part of so many available bytes that a search may take.
func Share(bytes int64) int64 {
	percent := int64(50) // allows for arrays that are copied as they grow
	if runtime.GOOS == "linux" {
		percent = 80 // leaves room for the model's own garbage and for others
	}
	return max(1, bytes/100*percent)
}

// LeftInGroup returns the bytes that the process's control groups have left, or
// the largest number if it has none or they set no limit.
func LeftInGroup() int64 { return leftInGroup(os.DirFS("/")) }
