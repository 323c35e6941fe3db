package external_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/testenv"
)

// built is the program that the checks share. Most runs of this package skip them all, so it is built on first use.
var built = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return testenv.Build(filepath.Join(cache, "pivotmap-checks"))
})

func command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	program, err := built()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = t.Output()
	return cmd
}

// pivotmap runs a command, and returns its exit code.
func pivotmap(t *testing.T, args ...string) int {
	t.Helper()
	cmd := command(t, args...)
	out, err := cmd.Output()
	t.Logf("%s", out)
	require.NotNil(t, cmd.ProcessState, err)
	return cmd.ProcessState.ExitCode()
}
