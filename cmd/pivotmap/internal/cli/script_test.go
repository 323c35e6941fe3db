package cli_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pivotmap": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

// runScripts runs the transcripts in one folder of testdata. They find the
// project's fixtures under $FIXTURES, and `exits N ARGS...` checks an exit code.
func runScripts(t *testing.T, folder string, variables ...string) {
	t.Helper()
	fixtures, err := filepath.Abs("../../../../testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", folder),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(append(env.Vars, "FIXTURES="+fixtures), variables...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func TestScripts(t *testing.T) { runScripts(t, "script") }
