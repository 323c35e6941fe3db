package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/ingest/tools"
)

const allowFlag = "allow-commands"

// permitApproved lets a server start if it was imported in the same way before, or if the user agrees now.
func (a *app) permitApproved(ctx context.Context, w *workspace.Workspace) func(tools.Launch) error {
	return func(launch tools.Launch) error {
		if approved, err := w.Approved(launch); approved || err != nil {
			return err
		}
		stderr, _ := a.stderr.(*os.File)
		if ctx.Err() == nil && term.IsTerminal(int(os.Stdin.Fd())) && stderr != nil && term.IsTerminal(int(stderr.Fd())) {
			a.notef("%s was not imported like this before. It would %s.", inert(launch.Source), inert(launch.Action))
			if len(launch.CommandLine) > 0 {
				a.notef("  %q", launch.CommandLine)
			}
			if strings.Contains(strings.Join(launch.CommandLine, " "), "[redacted]") {
				a.notef("Read the redacted parts in the file before you agree.")
			}
			if a.confirm(ctx, "Allow it?") {
				return nil
			}
		}
		return fmt.Errorf("not approved: it was not imported like this before, and would %s; read its entry, then pass --%s", launch.Action, allowFlag)
	}
}

// confirm asks at the terminal. Anything but a yes, an interrupt included, is a no.
func (a *app) confirm(ctx context.Context, question string) bool {
	fmt.Fprint(a.stderr, question, " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case said := <-answer:
		return slices.Contains([]string{"y", "yes"}, said)
	case <-ctx.Done():
		return false
	}
}
