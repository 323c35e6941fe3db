package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// health is the outcome of one check.
type health string

const (
	healthy health = "ok"
	// unused is the health of a part that is not set up, or could not be checked.
	unused health = "skipped"
	// limited means that something is amiss which nothing configured depends on.
	limited health = "warning"
	broken  health = "broken"
)

// checkup is what doctor found out about one part.
type checkup struct {
	Name   string `json:"name"`
	Status health `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

func checked(status health, format string, args ...any) checkup {
	return checkup{Status: status, Detail: fmt.Sprintf(format, args...)}
}

func (c checkup) mend(format string, args ...any) checkup {
	c.Fix = fmt.Sprintf(format, args...)
	return c
}

func (a *app) doctorCommand() *cobra.Command {
	d := &doctor{app: a}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the config, stores, models and isolation, and say how to mend them",
		Long: `Check the config, workspace, stores, models and isolation, and say how to mend each.
A model or agent that the config or --target names gets one short question. No other is called.
The exit code is 1 only when something that is configured is broken.`,
		Example: `  pivotmap doctor
  pivotmap doctor --offline --json
  pivotmap doctor --target openai:MODEL --base-url http://127.0.0.1:11434/v1`,
		Args: cobra.NoArgs,
	}
	d.run.add(cmd.Flags(), "target", "base-url", "no-isolation")
	cmd.Flags().BoolVar(&d.offline, "offline", false, "check settings and keys, and contact no server")
	cmd.Flags().DurationVar(&d.patience, "timeout", 30*time.Second, "wait at most this `DURATION` for each model, agent or Qdrant")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if d.patience <= 0 {
			return usagef("--timeout must be more than 0, not %v", d.patience)
		}
		checks := d.examine(cmd.Context())
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		ok := !slices.ContainsFunc(checks, func(c checkup) bool { return c.Status == broken })
		if err := a.print(map[string]any{"ok": ok, "version": version(), "checks": checks}, func(p *page) { printCheckups(p, checks) }); err != nil || ok {
			return err
		}
		return statusFailed
	}
	return cmd
}

func printCheckups(p *page, checks []checkup) {
	var rows [][]string
	var failed []string
	for _, c := range checks {
		lines := strings.Split(c.Detail, "\n")
		rows = append(rows, []string{string(c.Status), c.Name, lines[0]})
		if c.Fix != "" {
			lines = append(lines, "To mend: "+c.Fix)
		}
		for _, line := range lines[1:] {
			rows = append(rows, []string{"", "", line})
		}
		if c.Status == broken {
			failed = append(failed, c.Name)
		}
	}
	p.table(rows)
	p.blank()
	if len(failed) == 0 {
		p.linef("Nothing that is configured is broken.")
	} else {
		p.linef("Broken: %s.", join(failed))
	}
}
