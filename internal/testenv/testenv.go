// Package testenv tells tests what the machine offers, and skips them, saying
// why, when something they need is missing.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Data returns a path inside the public data folder named by PIVOTMAP_TEST_DATA.
func Data(tb testing.TB, elem ...string) string {
	tb.Helper()
	root := os.Getenv("PIVOTMAP_TEST_DATA")
	if root == "" {
		tb.Skip("set PIVOTMAP_TEST_DATA to the folder of public test data")
	}
	return filepath.Join(append([]string{root}, elem...)...)
}

// Missing skips a test that needs a service or program. With
// PIVOTMAP_TEST_STRICT set, as in CI, it fails the test instead.
func Missing(tb testing.TB, why string) {
	tb.Helper()
	if os.Getenv("PIVOTMAP_TEST_STRICT") != "" {
		tb.Fatal(why)
	}
	tb.Skip(why)
}
