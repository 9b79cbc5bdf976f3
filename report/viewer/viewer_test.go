package viewer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/latebrake-tools/modelcheck/internal/testkit/escapetest"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/model"
	"github.com/latebrake-tools/modelcheck/report"
	"github.com/latebrake-tools/modelcheck/report/viewer"
	"github.com/latebrake-tools/modelcheck/traces"
	"github.com/latebrake-tools/modelcheck/traces/text"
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
		"opens on the fault":       opensOnTheFault,
		"steps and links":          stepsAndLinks,
		"shows a late callback":    showsALateCallback,
		"leads to every entry":     leadsToEveryEntry,
		"explains a change":        explainsAChange,
		"shows advice in lines":    showsAdviceInLines,
		"goes round a lasso":       goesRoundALasso,
		"marks parts of a value":   marksPartsOfAValue,
		"draws messages":           drawsMessages,
		"diffs by key and element": diffsByKeyAndElement,
		"shows each kind of page":  showsEachKindOfPage,
		"shows an audit":           showsAnAudit,
		"shows a history":          showsAHistory,
		"saves a trace":            savesATrace,
		"shortens a long trace":    shortensALongTrace,
		"keeps names literal":      keepsNamesLiteral,
		"follows theme and width":  followsThemeAndWidth,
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
	for fragment, want := range map[string][]string{
		"property=gone&step=1":        {"The link names the property “gone”, which this page does not have.", sample.File},
		"property=opens&step=4":       {"The link names step “4”, which is not shown here.", "opens"},
		"property=opens&step=1x":      {"The link names step “1x”, which is not shown here.", "opens"},
		"property=one-request&step=1": {"The link names step “1”, which is not shown here.", "one-request"},
		"property=opens&step=0":       {"", "opens"},
	} {
		b.expect("location.hash = '"+fragment+"', true", "true")
		b.shows(".astray, h1", want...)
	}
}

func leadsToEveryEntry(b tab) {
	b.open(reportPage(b, sample.Mixed()), "")
	names := []string{"model-error", "no-stranger", "answered", "drains", "one-request", "closes-gently", "opens", "no-tailgating"}
	b.shows("nav .icon + span", names...)
	b.shows(".command code", "doorcheck check 'doors/front door.toml'")
	for _, name := range names {
		b.click(fmt.Sprintf(`nav a[href="#property=%s"]`, name))
		b.shows("h1, nav [aria-current] .icon + span", name, name)
	}
	b.click("nav .home")
	b.shows(".assumptions code", "badges = 2")

	b.open(reportPage(b, sample.Clean()), "")
	b.shows("h1, .title .pill, .lead, .lead + .assuming summary", sample.File, "proved", "3 properties: 1 proved, 1 tested, 1 reached, under the assumptions.", "badges = 2")
	b.shows("nav h3", "Proved · 1", "Tested on samples · 1", "Reached · 1", "Not promised · 1")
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
	const wordsFit = "((words) => words.getBoundingClientRect().right < words.ownerSVGElement.getBoundingClientRect().right)(document.querySelector('text.loop'))"
	b.expect(wordsFit, "true")
	still := sample.Lasso(0)
	still.Steps = nil
	b.open(tracePage(b, still), "")
	b.expect(wordsFit, "true")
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

func diffsByKeyAndElement(b tab) {
	type job struct{ Name, Owner string }
	type state struct {
		Runs  map[string]string
		Queue []job
	}
	trace, err := traces.Record(model.Machine[state]{
		Init: []state{{map[string]string{"w1": "build", "w2": "backup"}, []job{{"lint", "ann"}, {"test", "bob"}}}},
		Actions: []model.Action[state]{{Name: "shift", Do: func(s *state) {
			delete(s.Runs, "w1")
			s.Runs["w3"], s.Queue = "build", s.Queue[1:]
		}}},
	}, 0, []string{"shift"}, nil, traces.Run)
	if err != nil {
		b.Fatal(err)
	}
	set := func(a, b int64) traces.Binding {
		return traces.Binding{Field: "Seen", Value: model.Value{Kind: model.SetValue, Items: []model.Value{model.Int(a), model.Int(b)}}}
	}
	trace.Fields = append(trace.Fields, model.FieldInfo{Name: "Seen"})
	trace.Start, trace.Steps[0].Changes = append(trace.Start, set(1, 2)), append(trace.Steps[0].Changes, set(2, 3))
	b.open(tracePage(b, trace), "")
	b.shows(".part", "Runs[w3] added: build", "Runs[w1] removed", "Queue[0] removed: {Name: lint, Owner: ann}", "Seen removed: 1", "Seen added: 3")
	b.shows("del, [data-field=Seen] .value", "{Name: lint, Owner: ann}", "1", "{2, 3}")
	b.changesAsIn(text.String(trace))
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

	b.open(tracePage(b, sample.Long(5000, 100)), "")
	b.shows(".repeat .toolbar button, .unsaved", "Save the trace")
}

func shortensALongTrace(b tab) {
	page := tracePage(b, sample.Long(10_000, 10_000))
	if len(page) > viewer.MaxSize {
		b.Errorf("the page has %d bytes", len(page))
	}
	b.open(page, "")
	b.shows("[data-field=n] .value", "9999 → 10000")
	b.expect("document.querySelectorAll('*').length < 1000", "true")
	b.shows(".repeat .toolbar button, .unsaved", "The trace is too large for this page to hold a copy. Replay the file that the page was made from.")
	b.press(kb.Home, kb.ArrowRight)
	b.shows("[aria-current] .action, [data-field=n] .value", "1 count", "0 → 1")

	// The notice names the gap exactly, and the values after it are right.
	var first, last int
	notice := b.text("document.querySelector('article .notice').textContent.replaceAll(',', '')")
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
	b.setScreen(1280, "dark")
	b.open(reportPage(b, sample.Gate()), "")
	b.expect(background, "rgb(16, 19, 24)")
	b.click(".theme button")
	b.expect(background, "rgb(244, 245, 247)")
	b.do(chromedp.Reload())
	b.expect(background, "rgb(244, 245, 247)")
	b.expect("localStorage.clear(), true", "true") // the other tests share it

	const fits = "document.documentElement.scrollWidth <= 360"
	b.do(chromedp.EmulateViewport(360, 700))
	b.expect(fits, "true")
	for _, entry := range []string{"nav .home", "nav .home", "nav a[href$=no-stranger]", "nav a[href$=no-stranger]"} {
		b.click("button.menu")
		b.click(entry)
		b.expect("document.querySelector('h1').checkVisibility() && "+fits, "true")
	}
	b.expect(currentInSight, "true")

	trace := sample.Counterexample()
	trace.Steps[0].Actor, trace.Steps[1].Actor = "payments-europe-west-worker-1", "payments-europe-west-worker-2"
	b.open(tracePage(b, trace), "")
	b.shows(".lane-key span, .lanes div", "A "+trace.Steps[0].Actor, "B "+trace.Steps[1].Actor, "C server", "A", "B", "C")
}

func BenchmarkLongTrace(b *testing.B) {
	trace := sample.Long(10_000, 10_000)
	for b.Loop() {
		b.ReportMetric(float64(len(tracePage(b, trace))), "page-bytes")
	}
}
