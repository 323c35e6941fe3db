// Package browsertest starts headless Chromium for tests of pages.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/pivotmap/pivotmap/internal/testenv"
)

const (
	startLimit = time.Minute
	testLimit  = 3 * time.Minute
)

// Start returns a chromedp context with one tab in a fresh browser, which ends
// with the test. The browser resolves no host but the loopback. Without Chromium
// on the PATH, or at PIVOTMAP_TEST_CHROMIUM, the test is skipped.
func Start(tb testing.TB) context.Context {
	tb.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(find(tb)),
		chromedp.WSURLReadTimeout(startLimit),
		// Chromium refuses to start its sandbox as root. Anyone else keeps it.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
	})
	ctx, expire := context.WithTimeout(context.Background(), testLimit)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	tb.Cleanup(func() {
		closeTab()
		stop()
		expire()
	})
	if err := chromedp.Do(ctx, chromedp.Navigate("about:blank")); err != nil {
		tb.Fatalf("cannot start Chromium: %v", err)
	}
	return ctx
}

func find(tb testing.TB) string {
	tb.Helper()
	for _, name := range []string{os.Getenv("PIVOTMAP_TEST_CHROMIUM"), "chromium", "chromium-browser", "google-chrome", "chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	testenv.Missing(tb, "Chromium is not on the PATH, and PIVOTMAP_TEST_CHROMIUM does not name it")
	return ""
}
