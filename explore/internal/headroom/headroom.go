// Package headroom finds out how much memory a search can take without being
// killed for it.
package headroom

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
func Share(bytes int64) int64 { return max(1, bytes/100*share) }
