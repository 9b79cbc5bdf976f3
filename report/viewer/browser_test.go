package viewer_test

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/latebrake-tools/modelcheck/internal/testkit/tooltest"
)

// findChromium returns the browser that MODELCHECK_CHROMIUM names, or one on PATH.
func findChromium(t *testing.T) string {
	t.Helper()
	if name := os.Getenv("MODELCHECK_CHROMIUM"); name != "" {
		return name
	}
	return tooltest.Need(t, "chromium", "chromium-browser", "google-chrome", "chrome")
}

// startBrowser starts a headless browser that ends with the test.
func startBrowser(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU, chromedp.WindowSize(1440, 900),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// A tab shows pages from local files. Any message on its console, such as an
// exception or a load that the content policy blocked, fails the test.
type tab struct {
	*testing.T
	ctx context.Context
}

func newTab(t *testing.T, browser context.Context) tab {
	ctx, closeTab := chromedp.NewContext(browser)
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err != nil {
				return
			}
			t.Errorf("the console says: %s", message)
		}
	}()
	t.Cleanup(func() {
		closeTab()
		cancel()
		<-done
	})
	return tab{t, ctx}
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

// open shows html at an address that ends in fragment.
func (b tab) open(html, fragment string) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "page.html")
	if err := os.WriteFile(path, []byte(html), 0o666); err != nil {
		b.Fatal(err)
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	b.do(chromedp.Navigate(address.String() + fragment))
}

func (b tab) press(keys ...string) {
	b.Helper()
	b.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

func (b tab) click(selector string) {
	b.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// expect waits until a script's value, as text, is want.
func (b tab) expect(script, want string) {
	b.Helper()
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String(("+script+"))"))
		if err == nil && got == want {
			return
		}
		if err != nil || time.Now().After(deadline) {
			b.Fatalf("%s\n got %.500q (error %v)\nwant %q", script, got, err, want)
		}
	}
}

// text returns a script's value as text.
func (b tab) text(script string) string {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String(("+script+"))"))
	if err != nil {
		b.Fatal(err)
	}
	return got
}

// setScreen emulates a screen of a width, in the "light" or "dark" scheme.
func (b tab) setScreen(width int64, scheme string) {
	b.Helper()
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
		b.Fatal(err)
	}
	b.do(chromedp.EmulateViewport(width, 800))
}

// shows waits until the elements that match selector hold exactly these texts.
func (b tab) shows(selector string, texts ...string) {
	b.Helper()
	b.expect("[...document.querySelectorAll(`"+selector+"`)].map((node) => node.textContent + '¦').join('')",
		strings.Join(append(texts, ""), "¦"))
}
