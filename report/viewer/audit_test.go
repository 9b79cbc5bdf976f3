package viewer_test

import (
	"fmt"
	"strings"

	"github.com/chromedp/chromedp/kb"

	"github.com/latebrake-tools/modelcheck/internal/cli/command"
	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/text/escape"
	"github.com/latebrake-tools/modelcheck/traces/history"
)

// ticks returns the lines of a log of 100 ticks, of which the 70th gains three seconds.
func ticks() []string {
	lines := []string{`{"modelcheck":1,"begin":"race"}`}
	for i := 1; i <= 100; i++ {
		lines = append(lines, `[game] {"modelcheck":1,"call":"tick","thread":"frames","dt_s":1,"crossing":"none"}`,
			fmt.Sprintf(`[game] {"modelcheck":1,"return":"tick","thread":"frames","elapsed_s":%d,"world_paused":false,"chassis_ready":true}`, i+map[int]int{70: 3}[i]))
	}
	return lines
}

// bars is a script that gives each bar's text and the number of rows that it covers.
const bars = `[...document.querySelectorAll('.bar')].map((bar) => bar.textContent + '×' + Math.ceil(bar.firstChild.height.baseVal.value / ROW_HEIGHT)).join(' ')`

func showsAnAudit(b tab) {
	lines := ticks()
	log, second := tempFile(b.T, "ticks.log", strings.Join(lines, "\n")), examples+"logs/lost-tick.jsonl"
	// The call that leaves the assumptions is far from the end, where the search stops.
	late := tempFile(b.T, "late.log", lines[0]+"\n"+`{"modelcheck":1,"call":"recover"}`+"\n"+`{"modelcheck":1,"return":"recover","late":true}`+"\n"+
		strings.Repeat(`{"modelcheck":1,"call":"tick"}`+"\n"+`{"modelcheck":1,"return":"tick"}`+"\n", 100))
	page, _ := run(b.T, command.App(), 1, "audit", examples+"logs/clean.jsonl", late, log, second, "--html", "PAGE")
	b.onEachScreen("audit", page, func() {
		b.shows("h1, .answers .differs > *, .brief .records code", log+":140", "elapsed_s", "70", "73", lines[139], lines[140])
		b.shows(".others a, .lanes div, .fault[aria-current] :is(.action, .tag), .bar.culprit", second+":13", late+":2", "frames", "line 140 tick", "not explained", "✕")
	})

	b.expect("((n) => (n.textContent = 1234567, n.scrollWidth <= n.clientWidth && getComputedStyle(n).whiteSpace))(document.querySelector('.records .number'))", "nowrap")
	b.expect("((tag) => tag.getBoundingClientRect().right <= tag.parentNode.getBoundingClientRect().right)(document.querySelector('.fault .tag'))", "true")

	// On a phone, the details of a call come into sight.
	b.expect("scrollTo(0, 0), document.querySelector('.moment:has(+ .fault)').click(), true", "true")
	b.shows(".call h2, .call h3 + code", "Lines 138 and 139, by frames", "clock 69, recoveries 0, guard initial-spawn")
	b.expect("document.querySelector('.call h3').getBoundingClientRect().bottom < innerHeight", "true")

	b.setScreen(1280, "light")
	b.shows("nav h3", "Illegal · 2", "Outside the assumptions · 1", "Legal · 1")
	b.click(".others a")
	b.shows(".lanes div, .status", "Line 13", "frames", "input")
	b.expect(bars+".split(' ').slice(0, 8).join(' ')", "1×1 2×2 4×2 3×1 5×2 6×2 ✕×1 ×1")
	b.expect("document.querySelector('.moment.fault').getBoundingClientRect().bottom < innerHeight", "true")
	b.click("nav a[href*=late]")
	b.shows(".fault[aria-current] :is(.action, .tag)", "line 2 recover", "outside the assumptions")
	b.click("nav .home")
	b.shows(".lead", "Illegal: the game did what policy latebrake does not. 4 sessions: 2 illegal, 1 outside the assumptions, 1 legal.")
}

func showsAHistory(b tab) {
	type call = history.Call[int, int]
	name := strings.Join(escapetest.Names(), " ")
	counter := history.Spec[int, int, int]{
		Init: []int{0}, DescribeCall: func(call) string { return name }, DescribeState: func(int) string { return name },
		Step: func(n int, c call) []int {
			if c.Pending || c.Out != n {
				return nil
			}
			return []int{n + 1}
		},
	}
	const at = 1 << 60 // beyond what a script's numbers tell apart
	r, err := history.Check(b.Context(), counter, []call{
		{Client: "a", Start: at, End: at + 1}, {Client: "<b>", Start: at + 2, Pending: true}, {Client: "a", Start: at + 3, End: at + 4},
	}, history.Options{})
	var page strings.Builder
	if err == nil {
		err = r.WriteHTML(&page)
	}
	if err != nil {
		b.Fatal(err)
	}
	b.open(page.String(), "")
	shown := escape.JoinEach(escapetest.Names(), " ", escapetest.Shown)
	b.shows(".status, .lanes div, .call code", "Call 3", "<b>", "a", shown, shown)
	b.expect(bars, "1×1 ×2 ✕×1")
	b.press(kb.ArrowLeft)
	b.shows(".call p", "It never returned, so it may have taken effect at any time after its start, or never.")
}
