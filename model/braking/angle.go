package braking

import "math"

// sincos returns the sine and cosine of an angle in degrees, with the same bits on
// every processor. Those of package math differ where multiplying and adding are fused.
func sincos(degrees float64) (sin, cos float64) {
	if !finite(degrees) {
		return math.NaN(), math.NaN()
	}
	turn := math.Remainder(degrees, 360)
	rest := math.Remainder(turn, 90)
	x := float64(rest * (math.Pi / 180))
	sin, cos = 1, 1
	for n := 18.0; n > 0; n -= 2 { // Taylor's series by Horner's rule
		sin = 1 - float64(sin*x*x)/float64(n*(n+1))
		cos = 1 - float64(cos*x*x)/float64(n*(n-1))
	}
	sin = float64(sin * x)
	for range int((turn-rest)/90) & 3 {
		sin, cos = cos, 0-sin
	}
	return sin, cos
}
