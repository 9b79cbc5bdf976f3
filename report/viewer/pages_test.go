package viewer_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/latebrake-tools/modelcheck/examples/raft"
	"github.com/latebrake-tools/modelcheck/explore/cli"
	"github.com/latebrake-tools/modelcheck/internal/cli/command"
	"github.com/latebrake-tools/modelcheck/internal/testkit/sample"
	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
)

var screenshots = flag.String("screenshots", "", "save a picture of each kind of page, on each screen, in this folder")

const examples = "../../examples/"

// run runs a command line in which PAGE stands for a new file. It returns that file and what was printed.
func run(t *testing.T, app cli.App, wantCode int, args ...string) (page, printed string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "page.html")
	var words []string
	for _, arg := range args {
		words = append(words, strings.Replace(arg, "PAGE", path, 1))
	}
	var stdout, stderr strings.Builder
	if code := app.Run(t.Context(), words, strings.NewReader(""), &stdout, &stderr); code != wantCode {
		t.Fatalf("%v exits with %d:\n%s%s", args, code, &stdout, &stderr)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data), stdout.String()
}

func tempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// jumpStart lets the car drive before the lights are green.
const jumpStart = `format = 2
extends = "latebrake"
state.lights = "0..2"
on.restart = ["inherited", "lights = 0"]
on.frame = ["lights += 1 if lights < 2"]
invariants.waits-for-green = "!motor_drove || lights == 2"
`

func showsEachKindOfPage(b tab) {
	for _, c := range []struct {
		name, args string
		app        cli.App
		selector   string
		texts      []string
	}{
		{"machine", "check " + examples + "machines/faults/lease-unfenced.toml", command.App(), "h1", []string{"no-stale-write"}},
		{"policy", "check POLICY --assume pawns=1 --model race --property waits-for-green", command.App(), "h1, .changed[data-field=lights] ins", []string{"waits-for-green", "1"}},
		{"network", "check", cli.For(raft.Machine(1, true), raft.Properties...), "h1, .stepper h2", []string{"one-leader-a-term", "Messages", "State after step 8"}},
		{"lockstep", "lockstep " + examples + "machines/guard.toml -- PYTHON " + examples + "python/guard.py --slip untagged", command.App(),
			".answers .differs td", []string{"awaiting", "verified", "false", "true"}},
	} {
		b.Run(c.name, func(t *testing.T) {
			b, args := tab{t, b.ctx}, strings.Fields(c.args)
			for i, arg := range args {
				switch arg {
				case "POLICY":
					args[i] = tempFile(t, "jump-start.toml", jumpStart)
				case "PYTHON":
					args[i] = tooltest.Need(t, "python3")
				}
			}
			page, printed := run(t, c.app, 1, append([]string{args[0], "--report", "html=PAGE"}, args[1:]...)...)
			b.onEachScreen(c.name, page, func() { b.shows(c.selector, c.texts...) })
			b.changesAsIn(printed)
		})
	}
}

// currentInSight is a script that tells whether the chosen step or call is wholly inside its scrolling box.
const currentInSight = `((node) => {
	const [inner, outer] = [node, node.closest('.rows, .scroller')].map((n) => n.getBoundingClientRect());
	return inner.width > 0 && inner.left > outer.left - 1 && inner.right < outer.right + 1 && inner.top > outer.top - 1 && inner.bottom < outer.bottom + 1;
})(document.querySelector('[aria-current=step]'))`

// flaws is a script that lists what is off screen, too small to hit, cut, ambiguous or too faint to read.
const flaws = `(() => {
	const all = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
	const luminance = (colour) => {
		const unit = colour.startsWith('color') ? 1 : 255;
		const [r, g, b] = colour.match(/[\d.]+/g).map((c) => (c / unit <= 0.04045 ? c / unit / 12.92 : ((c / unit + 0.055) / 1.055) ** 2.4));
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const backdrop = (node) => ((colour) => (/rgba|\//.test(colour) ? backdrop(node.parentElement) : colour))(getComputedStyle(node).backgroundColor);
	const hasText = (node) => node instanceof HTMLElement && [...node.childNodes].some((child) => child.data?.trim());
	const isFaint = (node) => Math.abs(Math.log(luminance(getComputedStyle(node).color) / luminance(backdrop(node)))) < Math.log(4.5);
	const passesADot = ({ firstChild: line }) => Array.from({ length: Math.max((line.getTotalLength() - 30) / 2, 0) }, (_, i) => line.getPointAtLength(15 + 2 * i))
		.some(({ x, y }) => all('.dot').some((dot) => Math.hypot(dot.cx.baseVal.value - x, dot.cy.baseVal.value - y) < 5));
	return [
		...document.documentElement.scrollWidth > innerWidth ? ['the page is too wide'] : [],
		...all('button').filter((node) => node.offsetHeight < (innerWidth < 500 ? 36 : 24)).map((node) => 'small: ' + node.textContent),
		...all('.lanes div').filter((node) => node.scrollWidth > node.clientWidth).map((node) => 'cut: ' + node.textContent),
		...all('.message.delivered').filter(passesADot).map(() => 'a message passes through the dot of another step'),
		...all('body *').filter(hasText).filter(isFaint).map((node) => 'faint: ' + node.textContent),
	].join('; ');
})()`

// onEachScreen opens a page on a desk's screen and a phone's, and checks it in light and in dark.
func (b tab) onEachScreen(name, page string, check func()) {
	b.Helper()
	for _, width := range []int64{1280, 390} {
		b.setScreen(width, "light")
		b.open(page, "")
		for scheme, background := range map[string]string{"light": "rgb(244, 245, 247)", "dark": "rgb(16, 19, 24)"} {
			b.setScreen(width, scheme)
			b.expect("getComputedStyle(document.body).backgroundColor", background)
			check()
			b.expect(currentInSight, "true")
			b.expect(flaws, "")
			if *screenshots != "" {
				picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
				if err == nil {
					err = os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d-%s.png", name, width, scheme)), picture, 0o666)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		}
	}
}

// pageChanges is a script that gives the changes of the step shown, a line each, as the terminal would word them.
const pageChanges = `(document.querySelectorAll('.changed button').forEach((more) => more.click()),
	[...document.querySelectorAll('.changed:not(.quiet)')].flatMap((field) => {
		const parts = [...field.querySelectorAll('.part')].map((part) => part.textContent);
		const value = field.querySelector('.value').textContent;
		return parts.length ? parts : field.dataset.field + (': ' + value).replace(/^: (true|false)(?= → (true|false)$)/, '');
	}).join('\n'))`

var (
	stepLine   = regexp.MustCompile(`(?m)^ +(\d+)\. `)
	changeWord = regexp.MustCompile(`→| added: | removed\b`)
)

// changesAsIn steps through the open trace, whose changes must be those of the first trace in a text report.
func (b tab) changesAsIn(printed string) {
	b.Helper()
	printed, _, _ = strings.Cut(printed[stepLine.FindStringIndex(printed)[0]:], "\n\n")
	numbers, steps := stepLine.FindAllStringSubmatch(printed, -1), stepLine.Split(printed, -1)[1:]
	compared, last := 0, numbers[len(numbers)-1][1]
	b.press(kb.Home)
	for i, step := range steps {
		if numbers[i][1] == "0" {
			continue
		}
		b.press(kb.ArrowRight)
		b.shows(".status", "Step "+numbers[i][1]+" of "+last)
		rest := " " + strings.Join(strings.Fields(step), " ")
		for change := range strings.Lines(b.text(pageChanges)) {
			before, after, found := strings.Cut(rest, " "+strings.TrimSpace(change))
			if !found {
				b.Errorf("only the page has %q in step %s:\n%s", change, numbers[i][1], step)
			}
			rest, compared = before+after, compared+1
		}
		if changeWord.MatchString(rest) {
			b.Errorf("only the text has a change in step %s: %s", numbers[i][1], rest)
		}
	}
	if compared == 0 {
		b.Errorf("no change was compared in:\n%s", printed)
	}
}

func TestAPageGivesOnlyCommandsThatWork(t *testing.T) {
	for name, foreign := range map[string]func() ([]byte, error){"with no origin": sample.Protocol().Encode, "with another's": sample.Counterexample().Encode} {
		data, err := foreign()
		if err != nil {
			t.Fatal(err)
		}
		page, _ := run(t, command.App(), 0, "trace", "view", tempFile(t, "trace.json", string(data)), "--out", "PAGE")
		if commands := commandField.FindAllString(page, -1); commands != nil {
			t.Errorf("a trace %s has %q", name, commands)
		}
	}

	folder := t.TempDir()
	run(t, command.App(), 1, "check", examples+"machines/faults/guard-untagged.toml", "--out", folder, "--report", "html=PAGE")
	saved, _ := filepath.Glob(filepath.Join(folder, "*.json"))
	page, _ := run(t, command.App(), 0, "trace", "view", saved[0], "--out", "PAGE")
	again := strings.Fields(commandField.FindStringSubmatch(page)[1])
	run(t, command.App(), 1, append(again[1:], "--report", "html=PAGE")...)
}

var commandField = regexp.MustCompile(`"command":"([^"]+)"`)
