package rules

import "math"

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func allFinite(v [3]float64) bool { return finite(v[0]) && finite(v[1]) && finite(v[2]) }

// within reports whether a magnitude is finite and at most limit. NaN on
// either side is never within.
func within(magnitude, limit float64) bool { return finite(magnitude) && magnitude <= limit }

func length(v [3]float64) float64 { return Hypot(Hypot(v[0], v[1]), v[2]) }

func distance(a, b [3]float64) float64 {
	return length([3]float64{a[0] - b[0], a[1] - b[1], a[2] - b[2]})
}

// Hypot returns the length of (x, y), rounded to nearest as C libraries aim to.
// math.Hypot can be a last bit away from that and differs between processors,
// which would decide a car that is exactly on a limit the other way.
func Hypot(x, y float64) float64 {
	switch {
	case math.IsInf(x, 0) || math.IsInf(y, 0):
		return math.Inf(1)
	case math.IsNaN(x) || math.IsNaN(y):
		return math.NaN()
	}
	x, y = math.Abs(x), math.Abs(y)
	if x < y {
		x, y = y, x
	}
	// Powers of two scale exactly, and keep the squares below in range.
	const huge, tiny, negligible = 0x1p400, 0x1p-400, 0x1p-54
	switch {
	case y <= x*negligible:
		return x
	case x > huge:
		return Hypot(x*tiny, y*tiny) * huge
	case x < tiny:
		return Hypot(x*huge, y*huge) * tiny
	}
	// One Newton step on the root, with the excess h² - x² - y² taken exactly.
	h := math.Sqrt(math.FMA(x, x, float64(y*y)))
	hh, xx := float64(h*h), float64(x*x)
	excess := math.FMA(-y, y, hh-xx) + math.FMA(h, h, -hh) - math.FMA(x, x, -xx)
	return h - excess/(2*h)
}

// nameOf returns the name of an enumeration's value.
func nameOf[T ~uint8](names []string, value T) string {
	if int(value) < len(names) {
		return names[value]
	}
	return "invalid"
}
