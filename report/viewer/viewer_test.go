package viewer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/viewer"
	"github.com/latebrake-tools/modelcheck/traces"
)

func reportPage(t testing.TB, r *report.Report) string {
	t.Helper()
	var b strings.Builder
	if err := viewer.Report(&b, r); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func tracePage(t testing.TB, trace *traces.Trace) string {
	t.Helper()
	var b strings.Builder
	if err := viewer.Trace(&b, trace, report.Tool{Name: "doorcheck"}); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestPageIsTheSameEveryTime(t *testing.T) {
	if first, second := reportPage(t, sample.Gate()), reportPage(t, sample.Gate()); first != second || !strings.Contains(first, "</html>") {
		t.Error("two pages of one report differ, or are not whole")
	}
}

func TestPageTellsTheResultWithoutScripts(t *testing.T) {
	_, rest, _ := strings.Cut(reportPage(t, sample.Violated()), `<pre id="fallback">`)
	if text, _, _ := strings.Cut(rest, "</pre>"); !strings.Contains(text, "nobody checked") || !strings.Contains(text, "answer(yes)") {
		t.Errorf("got %q", text)
	}
}

func TestScriptNeverParsesMarkup(t *testing.T) {
	page := reportPage(t, sample.Clean())
	if !strings.Contains(page, "textContent") && !strings.Contains(page, "createElement") {
		t.Fatal("the page has no script that builds it")
	}
	for _, sink := range []string{"innerHTML", "outerHTML", "insertAdjacentHTML", "document.write", "eval("} {
		if strings.Contains(page, sink) {
			t.Errorf("the script uses %s", sink)
		}
	}
}

func TestPageStaysUnderItsCap(t *testing.T) {
	hugeSource := sample.Violated()
	hugeSource.Origin.Sources[0].Text = strings.Repeat("<", viewer.MaxSize/4)
	for notice, r := range map[string]*report.Report{
		"The values of steps": sample.Many(20, sample.Long(200, 10_000)),
		"The timeline skips":  sample.Many(1, sample.Long(60_000, 1)),
		"Values are cut":      sample.Many(1, sample.Long(2, 1<<20)),
		"did not fit":         hugeSource,
	} {
		if page := reportPage(t, r); len(page) > viewer.MaxSize || !strings.Contains(page, notice) {
			t.Errorf("want %q in at most %d bytes; the page has %d", notice, viewer.MaxSize, len(page))
		}
	}
}

func TestInABrowser(t *testing.T) {
	browser := startBrowser(t)
	for name, test := range map[string]func(tab){
		"opens on the fault":      opensOnTheFault,
		"steps and links":         stepsAndLinks,
		"shows a late callback":   showsALateCallback,
		"leads to every entry":    leadsToEveryEntry,
		"explains a change":       explainsAChange,
		"shows advice in lines":   showsAdviceInLines,
		"goes round a lasso":      goesRoundALasso,
		"marks parts of a value":  marksPartsOfAValue,
		"draws messages":          drawsMessages,
		"saves a trace":           savesATrace,
		"shortens a long trace":   shortensALongTrace,
		"keeps names literal":     keepsNamesLiteral,
		"follows theme and width": followsThemeAndWidth,
	} {
		t.Run(name, func(t *testing.T) { test(newTab(t, browser)) })
	}
}

func opensOnTheFault(b tab) {
	b.open(reportPage(b, sample.Violated()), "")
	b.shows("h1, .title .pill, .lead, .status", "no-stranger", "violated in 3 steps", "The door opened for a badge that nobody checked.", "Step 3 of 3")
	b.shows(".quote .place, .quote mark, .command code", "standard:6 built in", "unlock if open", "doorcheck check 'doors/front door.toml' --property no-stranger")
	b.shows(".lanes div", "visitor", "server")
	b.shows(".arrow.answer, .tag.answer", "answers step 1", "")
	b.shows(".group h3, .effect", "unlocked", "the door believes", "what is true")
	b.shows(".field", "askedtrue → false", "badgestranger", "swipes1")
	b.shows(".file mark.decided, .file mark.cause", "answered", "unlock if open")
	b.shows(".by-hand li:first-child > *", "Swipe a staff badge.", "Force: Delay the server's answer.")
	b.expect("new Set([...document.querySelectorAll('.group')].map((node) => node.offsetTop)).size", "1")

	b.click("[name=meanings]")
	b.shows(".meaning", "a check is under way")
	b.click("[name=changedOnly]")
	b.shows(".field .name", "asked")
	b.click(".group > button")
	b.shows(".field .name", "asked", "badge", "swipes")
}

func stepsAndLinks(b tab) {
	page := reportPage(b, sample.Violated())
	b.open(page, "")
	b.press(kb.ArrowLeft, kb.ArrowLeft)
	b.shows(".changed .name", "asked", "badge", "swipes")
	b.shows(".file mark.ran, .file mark.skipped, .said", "ask_server", "beep if noisy", "noisy is false")
	b.expect("location.hash", "#property=no-stranger&step=1")
	b.press(kb.ArrowLeft, kb.ArrowLeft)
	b.shows(".status, .changed", "The start")
	b.press(kb.End, kb.ArrowRight)
	b.shows(".status", "Step 3 of 3")
	b.click(".column:nth-child(3)")
	b.shows(".changed .value", "staff → stranger")

	b.open(page, "#property=opens&step=2")
	b.shows("h1, .status", "opens", "Step 2 of 3")
	b.open(page, "#property=gone&step=x")
	b.shows("h1", sample.File)
}

func leadsToEveryEntry(b tab) {
	b.open(reportPage(b, sample.Mixed()), "")
	names := []string{"model-error", "no-stranger", "answered", "drains", "one-request", "closes-gently", "opens", "no-tailgating"}
	b.shows("nav .icon + span", names...)
	for _, name := range names {
		b.click(fmt.Sprintf(`nav a[href="#property=%s"]`, name))
		b.shows("h1, nav [aria-current] .icon + span", name, name)
	}
	b.click("nav .home")
	b.shows(".assumptions code", "badges = 2")

	b.open(reportPage(b, sample.Clean()), "")
	b.shows("h1, .title .pill", sample.File, "proved")
}

func explainsAChange(b tab) {
	b.open(reportPage(b, sample.Gate()), "")
	b.shows("header .pill, .finding mark, .finding .more", "refused", `open = "answered"`, "newly allowed: !same_badge")
	b.click("nav .home")
	b.shows("main h2", "The assumptions", "Violated", "Refused", "Changed behaviour", "To blame for no-stranger", "Changed from standard",
		"Accepted weakenings", "Fixed by the change", "Proved", "Tested on samples", "Reached", "Not promised", "The search of door")
	b.click(`a.row[href$=difference]`)
	b.shows(".lead", "Only the new door unlocks.")
}

func showsAdviceInLines(b tab) {
	trace := sample.Counterexample()
	trace.Advice = &model.Advice{Text: "Say so.", Lines: []string{"[denials.wait]", `must = "n < 3"`}}
	b.open(tracePage(b, trace), "")
	b.shows(".advice > *", trace.Advice.Lines...)
}

func goesRoundALasso(b tab) {
	b.open(tracePage(b, sample.Lasso(1)), "")
	b.shows(".cycle .action b, text.loop", "2", "3", "forever")
	b.press(kb.ArrowRight)
	b.shows(".status", "Step 2 of 3")

	b.open(tracePage(b, sample.Lasso(3)), "")
	b.press(kb.ArrowRight)
	b.shows(".status, .cycle, text.loop", "Step 3 of 3", "stays here forever")
}

func marksPartsOfAValue(b tab) {
	m := model.Machine[struct{ Queue []int }]{Init: []struct{ Queue []int }{{make([]int, 100)}}}
	m.Actions = []model.Action[struct{ Queue []int }]{
		{Name: "edit", Do: func(s *struct{ Queue []int }) { s.Queue[10], s.Queue[90] = 7, 8 }},
		{Name: "push", Do: func(s *struct{ Queue []int }) { s.Queue = append(s.Queue, 9) }},
	}
	trace, err := traces.Record(m, 0, []string{"edit", "push"}, nil, traces.Run)
	if err != nil {
		b.Fatal(err)
	}
	b.open(tracePage(b, trace), "")
	b.shows(".part", "Queue[100] added: 9")
	b.press(kb.ArrowLeft)
	b.shows(".part", "Queue[10]: 0 → 7", "Queue[90]: 0 → 8")

	trace.Steps = nil
	b.open(tracePage(b, trace), "")
	b.click(".value button")
	b.shows(".status, .value", "The start", trace.Start[0].Value.String())
}

func savesATrace(b tab) {
	b.open(tracePage(b, sample.Counterexample()), "")
	// Catch the file on its way to the disk.
	b.expect(`(URL.createObjectURL = (blob) => (blob.text().then((text) => { window.saved = text; }), '#'),
		HTMLAnchorElement.prototype.click = () => {}, true)`, "true")
	b.click(".repeat .toolbar button")
	want, err := sample.Counterexample().Encode()
	if err != nil {
		b.Fatal(err)
	}
	b.expect("window.saved", string(want))
	b.shows(".replay code", "doorcheck trace replay no-stranger.json")
}

func shortensALongTrace(b tab) {
	page := tracePage(b, sample.Long(10_000, 10_000))
	if len(page) > viewer.MaxSize {
		b.Errorf("the page has %d bytes", len(page))
	}
	b.open(page, "")
	b.shows("[data-field=n] .value", "9999 → 10000")
	b.expect("document.querySelectorAll('*').length < 1000", "true")
	b.press(kb.Home, kb.ArrowRight)
	b.shows("[aria-current] .action, [data-field=n] .value", "1 count", "0 → 1")

	// The notice names the gap exactly, and the values after it are right.
	var first, last int
	notice, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.querySelector('.notice').textContent.replaceAll(',', '')"))
	if _, err := fmt.Sscanf(notice, "Shortened to keep this page small. The values of steps %d to %d", &first, &last); err != nil {
		b.Fatalf("%q: %v", notice, err)
	}
	for _, step := range []int{first - 1, first, last, last + 1} {
		b.expect(fmt.Sprintf("location.hash = 'step=%d', true", step), "true")
		want := fmt.Sprintf("%d → %d", step-1, step)
		if step >= first && step <= last {
			want = "The values of this step are left out to keep the page small."
		}
		b.shows("[data-field=n] .value, .state .notice", want)
		b.expect(`((box) => box.left > 0 && box.right < innerWidth)(document.querySelector('.column[aria-current]').getBoundingClientRect())`, "true")
	}
}

func keepsNamesLiteral(b tab) {
	for _, name := range escapetest.Names() {
		page, shown := reportPage(b, sample.Named(name)), escapetest.Shown(name)
		escapetest.CheckLog(b, page)
		b.open(page, "")
		b.shows(".subject, .lead, .lanes div, .column:last-of-type .words, .group h3, .field .name, .said", shown, shown, shown, shown, shown, shown, shown)
		b.click("nav a:last-of-type")
		b.shows(".title .pill", "behaves differently in 1 step")
		b.click("nav .home")
		b.shows("h1, .lead", shown, shown)
		b.click("a.row")
		b.shows(".title .pill", "violated in 1 step")
	}
}

func followsThemeAndWidth(b tab) {
	const background = "getComputedStyle(document.body).backgroundColor"
	dark := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, dark); err != nil {
		b.Fatal(err)
	}
	b.open(reportPage(b, sample.Gate()), "")
	b.expect(background, "rgb(16, 19, 24)")
	b.click(".theme button")
	b.expect(background, "rgb(244, 245, 247)")

	const fits = "document.documentElement.scrollWidth <= 360"
	b.do(chromedp.EmulateViewport(360, 700))
	b.expect(fits, "true")
	b.click("button.menu")
	b.click("nav .home")
	b.shows("h1", sample.File)
	b.expect(fits, "true")
}

func BenchmarkLongTrace(b *testing.B) {
	trace := sample.Long(10_000, 10_000)
	for b.Loop() {
		b.ReportMetric(float64(len(tracePage(b, trace))), "page-bytes")
	}
}
