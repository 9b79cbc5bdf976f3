package braking

import (
	"math"
	"testing"
)

func TestSincosAgreesWithPackageMath(t *testing.T) {
	for degrees := -800.0; degrees <= 800; degrees += 0.37 {
		sin, cos := sincos(degrees)
		wantSin, wantCos := math.Sincos(degrees * math.Pi / 180)
		if !(math.Abs(sin-wantSin) < 1e-14 && math.Abs(cos-wantCos) < 1e-14) {
			t.Fatalf("%v°: got %v and %v, want %v and %v", degrees, sin, cos, wantSin, wantCos)
		}
	}
	if sin, cos := sincos(180); sin != 0 || cos != -1 {
		t.Errorf("180°: got %v and %v", sin, cos)
	}
}
