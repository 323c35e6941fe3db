package external_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// pinned is a package that a check installs into a folder of its own.
type pinned struct{ folder, name, version string }

// agentsCache skips the test unless external checks are asked for, and returns where their software goes.
func agentsCache(t *testing.T) string {
	t.Helper()
	if os.Getenv("PIVOTMAP_TEST_EXTERNAL") == "" {
		t.Skip("set PIVOTMAP_TEST_EXTERNAL=1 to install and run third-party software")
	}
	return cmp.Or(os.Getenv("PIVOTMAP_TEST_CACHE"), filepath.Join(os.TempDir(), "pivotmap-external"))
}

// once runs the commands that fill a folder, unless they have done so before.
func (p pinned) once(t *testing.T, commands func(dir string) [][]string) string {
	t.Helper()
	dir := filepath.Join(agentsCache(t), p.folder+"-"+p.version)
	marker := filepath.Join(dir, ".installed")
	if _, err := os.Stat(marker); err == nil {
		return dir
	}
	for _, command := range commands(dir) {
		output, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput()
		require.NoError(t, err, "%s\n%s", strings.Join(command, " "), output)
	}
	require.NoError(t, os.WriteFile(marker, nil, 0o600))
	return dir
}

// npm installs the package, and returns the folder of its programs.
func (p pinned) npm(t *testing.T) string {
	t.Helper()
	useNode24(t)
	return filepath.Join(p.once(t, func(dir string) [][]string {
		return [][]string{{"npm", "install", "--no-audit", "--no-fund", "--prefix", dir, p.name + "@" + p.version}}
	}), "node_modules", ".bin")
}

// pip installs the package, and returns the folder of its programs.
func (p pinned) pip(t *testing.T) string {
	t.Helper()
	return filepath.Join(p.once(t, func(dir string) [][]string {
		return [][]string{{"python3", "-m", "venv", dir}, {filepath.Join(dir, "bin", "pip"), "install", "--quiet", p.name + "==" + p.version}}
	}), "bin")
}

// useNode24 puts the Node that OpenClaw needs first on the PATH.
func useNode24(t *testing.T) {
	t.Helper()
	agentsCache(t)
	if version, _ := exec.CommandContext(t.Context(), "node", "--version").Output(); strings.HasPrefix(string(version), "v24.") {
		return
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		t.Fatal("this check needs Node 24, or micromamba to install it")
	}
	node := pinned{"node", "nodejs", "24.16.0"}
	dir := node.once(t, func(dir string) [][]string {
		return [][]string{{"micromamba", "create", "--yes", "--prefix", dir, "--channel", "conda-forge", node.name + "=" + node.version}}
	})
	t.Setenv("PATH", filepath.Join(dir, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
}
