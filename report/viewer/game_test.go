package viewer_test

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/latebrake-tools/modelcheck/internal/cli/command"
)

var update = flag.Bool("update", false, "take docs/viewer.png again")

// showsALateCallback opens the page that the program itself writes.
func showsALateCallback(b tab) {
	args := "check untagged-callback --format html"
	if !*update {
		args += " --assume pawns=1"
	}
	var page, messages strings.Builder
	if code := command.App().Run(context.Background(), strings.Fields(args), strings.NewReader(""), &page, &messages); code != 1 {
		b.Fatalf("exit %d: %s", code, &messages)
	}
	b.do(chromedp.EmulateViewport(1400, 900))
	b.open(page.String(), "")
	b.shows("h1, .status", "stale-callback-ignored", "Step 3 of 3")
	b.shows(".lanes div", "player", "engine")
	b.shows(".group:nth-child(-n+2) h3", "the game believes", "what is true")
	b.shows(".changed[data-field=guard] ins, .file mark.cause", "verified-placement", "require guard_awaiting")
	// The arrow runs from the dot of the first restart to that of the delivery.
	b.expect(`((arrow, dots) => [0, arrow.getTotalLength()].map((at) =>
		dots.findIndex((dot) => Math.abs(dot.cx.baseVal.value - arrow.getPointAtLength(at).x) < 1))
	)(document.querySelector('.arrow.answer path'), [...document.querySelectorAll('.dot')])`, "1,3")
	if *update {
		b.screenshot("../../docs/viewer.png")
	}
	b.click(`nav a[href$=no-race-without-placement]`)
	b.expect("[...document.querySelectorAll('.said')].some((said) => / this /.test(said.textContent))", "true")
	b.click(`nav a[href$=stale-callback-ignored]`)
	b.shows("h1", "stale-callback-ignored")
	b.press(kb.Home, kb.ArrowRight)
	b.expect("[...document.querySelectorAll('.file mark.ran')].some((mark) => mark.textContent === 'move_to_grid')", "true")
}

// screenshot saves what the tab shows in its 256 commonest colours, which takes
// a third of the bytes.
func (b tab) screenshot(path string) {
	b.Helper()
	data, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err != nil {
		b.Fatal(err)
	}
	full, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		b.Fatal(err)
	}
	uses, bounds := map[color.Color]int{}, full.Bounds()
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			uses[full.At(x, y)]++
		}
	}
	// A colour joins the palette only if none there is close to it.
	var palette color.Palette
	for _, c := range slices.SortedFunc(maps.Keys(uses), func(a, b color.Color) int { return cmp.Compare(uses[b], uses[a]) }) {
		if len(palette) < 256 && (len(palette) < 24 || distance(c, palette.Convert(c)) > 24<<8) {
			palette = append(palette, c)
		}
	}
	small := image.NewPaletted(bounds, palette)
	draw.Draw(small, bounds, full, image.Point{}, draw.Src)
	var out bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&out, small); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(path, out.Bytes(), 0o666); err != nil {
		b.Fatal(err)
	}
}

func distance(a, b color.Color) uint32 {
	gap := func(x, y uint32) uint32 { return max(x, y) - min(x, y) }
	r1, g1, b1, _ := a.RGBA()
	r2, g2, b2, _ := b.RGBA()
	return gap(r1, r2) + gap(g1, g2) + gap(b1, b2)
}
