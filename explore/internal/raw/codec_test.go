package raw_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/latebrake-tools/modelcheck/explore/internal/raw"
	"github.com/latebrake-tools/modelcheck/internal/testkit/valuetest"
)

type cell = raw.Cell[valuetest.State]

func admitAll(reflect.Type) error { return nil }

// cells returns the states of the first n seeds.
func cells(n uint64, effects bool, random *rand.Rand) (all []cell) {
	for seed := range n {
		all = append(all, cell{State: *valuetest.New(seed, effects, random)})
	}
	return all
}

// split returns the bits that count of each image.
func split(images, care []uint64) (each [][]uint64) {
	for image := range slices.Chunk(slices.Clone(images), len(care)) {
		for w := range image {
			image[w] &= care[w]
		}
		each = append(each, image)
	}
	return each
}

func TestKeysAndImagesAreEqualExactlyIfTheStatesAre(t *testing.T) {
	const n = 80
	random, codec := rand.New(rand.NewPCG(1, 1)), raw.NewCodec[valuetest.State](admitAll)
	a, b, bare := cells(n, true, random), cells(n, true, random), cells(n, false, random)
	imagesA, imagesB := split(codec.Encode(a, nil, nil), codec.Care()), split(codec.Fork().Encode(b, nil, nil), codec.Care())
	effectsOnly := 0
	for i := range n {
		for j := range i + 1 {
			stored, whole := valuetest.Equal(&bare[i].State, &bare[j].State), valuetest.Equal(&a[i].State, &b[j].State)
			sameKey := bytes.Equal(codec.AppendKey(nil, &a[i]), codec.AppendKey(nil, &b[j]))
			sameImage, same := slices.Equal(imagesA[i], imagesB[j]), codec.Same(&a[i], &b[j])
			if sameKey != stored || sameImage != stored || same != whole {
				t.Fatalf("%+v and %+v: keys %v, images %v, Same %v", a[i].State, b[j].State, sameKey, sameImage, same)
			}
			if stored && !whole {
				effectsOnly++
			}
		}
	}
	if effectsOnly == 0 {
		t.Error("no two states differed in their effects alone")
	}
}

func TestEveryWayToACellGivesAPrivateOneInNormalForm(t *testing.T) {
	const n = 300
	random, codec := rand.New(rand.NewPCG(1, 1)), raw.NewCodec[valuetest.State](admitAll)
	src, whole, bare := cells(n, true, random), cells(n, true, random), cells(n, false, random)
	for range 2 { // the second time in recycled memory
		codec.Recycle()
		decoded, read, stripped := make([]cell, n), make([]cell, n), make([]cell, n)
		codec.Decode(decoded, func(images []uint64) { copy(images, codec.Fork().Encode(src, nil, nil)) })
		for i := range src {
			codec.ReadKey(&read[i], codec.AppendKey(nil, &src[i]))
			if had := codec.Strip(&stripped[i], &src[i]); had == valuetest.Equal(&whole[i].State, &bare[i].State) {
				t.Fatalf("Strip of %+v reports %v", src[i].State, had)
			}
		}
		for way, c := range map[string]struct{ got, want []cell }{
			"CopyAll": {codec.CopyAll(nil, src), whole}, "Shuffling": {codec.Shuffling().CopyAll(nil, src), whole},
			"Decode": {decoded, bare}, "ReadKey": {read, bare}, "Strip": {stripped, bare},
		} {
			for i := range n {
				got := &c.got[i].State
				if !valuetest.Equal(got, &c.want[i].State) || !got.Normal() {
					t.Fatalf("%s made %+v of %+v", way, got, src[i].State)
				}
				got.Overwrite()
				if !valuetest.Equal(&src[i].State, &whole[i].State) {
					t.Fatalf("%s shares memory with %+v", way, whole[i].State)
				}
			}
		}
	}
}

func TestAnOriginChangesNoImage(t *testing.T) {
	const n = 300
	random, codec := rand.New(rand.NewPCG(1, 1)), raw.NewCodec[valuetest.State](admitAll)
	src, like, origin := cells(n, true, random), make([]cell, n), make([]uint32, n)
	images := slices.Clone(codec.Encode(src, nil, nil))
	codec.Decode(like, func(to []uint64) { copy(to, images) })
	for i := range origin {
		origin[i] = random.Uint32N(n)
	}
	if !slices.EqualFunc(split(codec.Encode(src, like, origin), codec.Care()), split(images, codec.Care()), slices.Equal) {
		t.Error("the images differ")
	}
}

func TestAFlatImageHasNoPaddingEffectOrSecondNaN(t *testing.T) {
	type flat struct {
		on    bool
		level float32
		fired uint64 `model:"effect"`
	}
	codec := raw.NewCodec[flat](admitAll)
	all := []raw.Cell[flat]{
		{State: flat{level: float32(math.NaN())}},
		{State: flat{level: math.Float32frombits(0x7fc00123), fired: 1 << 40}},
		{State: flat{level: float32(math.NaN()), on: true}},
	}
	*(*byte)(unsafe.Add(unsafe.Pointer(&all[1]), 1)) = 0xff // padding
	images := split(codec.Encode(all, nil, nil), codec.Care())
	if !slices.Equal(images[0], images[1]) || slices.Equal(images[0], images[2]) {
		t.Errorf("the images are %x", images)
	}
	stripped, positions := make([]raw.Cell[flat], 3), make([]uint32, 3)
	if n := codec.StripAll(stripped, all, positions); n != 1 || positions[0] != 1 || !codec.Same(&stripped[0], &all[0]) {
		t.Errorf("StripAll gave %+v at %v", stripped[:n], positions[:n])
	}
}

func TestACyclicStateIsRefused(t *testing.T) {
	defer func() {
		if cause := recover(); cause != raw.TooDeep {
			t.Errorf("got %v", cause)
		}
	}()
	raw.NewCodec[valuetest.State](admitAll).AppendKey(nil, &cell{State: *valuetest.Cyclic()})
}
