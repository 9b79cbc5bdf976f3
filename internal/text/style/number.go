package style

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Number returns n with commas between its thousands.
func Number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Count returns n and the noun, in the plural unless n is 1: "3 steps".
func Count[N int | int64](n N, noun string) string {
	return english.Plural(int(n), noun, "")
}

// Bytes returns a size in the largest unit that suits it: "1.5 GiB".
func Bytes(n int64) string {
	switch {
	case n >= 1<<30:
		return fmt.Sprintf("%.1f GiB", float64(n)/(1<<30))
	case n >= 1<<20:
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%d KiB", n>>10)
}

// Size is [Bytes] for a limit, with the digits that it was given in: "1.25 GiB".
func Size(n int64) string {
	amount, unit := float64(n), "bytes"
	for _, larger := range [...]string{"KiB", "MiB", "GiB"} {
		if amount >= 1024 {
			amount, unit = amount/1024, larger
		}
	}
	return fmt.Sprintf("%.4g %s", amount, unit)
}
