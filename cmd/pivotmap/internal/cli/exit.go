package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/internal/usage"
)

// status is an exit code. As an error it ends a command that has already said why.
type status int

const (
	statusFailed       status = 1
	statusUsage        status = 2
	statusViolated     status = 3
	statusInconclusive status = 4
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// between checks a numeric flag.
func between(flag string, value, least, most int) error {
	if value < least || value > most {
		return usage.Errorf("--%s must be between %d and %d, not %d", flag, least, most, value)
	}
	return nil
}

func (a *app) exitCode(cmd *cobra.Command, err error) int {
	var quiet status
	switch {
	case err == nil:
		return 0
	case errors.As(err, &quiet):
		return int(quiet)
	case !a.started || usage.Is(err):
		a.notef("pivotmap: %v\nSee `%s --help`.", err, cmd.CommandPath())
		return int(statusUsage)
	case errors.Is(err, context.Canceled):
		a.notef("pivotmap: interrupted")
	default:
		a.notef("pivotmap: %v", err)
	}
	return int(statusFailed)
}
