// Package testenv tells tests what the machine offers, and skips them, saying
// why, when something they need is missing.
package testenv

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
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

// Build builds pivotmap into a folder, for checks that use it as a user does, and returns the program.
func Build(dir string) (string, error) {
	program := filepath.Join(dir, "pivotmap")
	if out, err := exec.Command("go", "build", "-o", program, "github.com/pivotmap/pivotmap/cmd/pivotmap").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build pivotmap: %w: %s", err, out)
	}
	return program, nil
}

// Main runs a package's tests with a fresh pivotmap first on the PATH.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "pivotmap-program-")
	if err == nil {
		_, err = Build(dir)
	}
	if err := cmp.Or(err, os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))); err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
}
