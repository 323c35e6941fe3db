package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/doctor"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
)

func (a *app) doctorCommand() *cobra.Command {
	o, f := doctor.Options{Secrets: []string{tokenVariable}}, newRunFlags()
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
	f.offer(cmd.Flags(), "target", "base-url", "no-isolation")
	cmd.Flags().BoolVar(&o.Offline, "offline", false, "check settings and keys, and contact no server")
	cmd.Flags().DurationVar(&o.Patience, "timeout", 30*time.Second, "wait at most this `DURATION` for each model, agent or Qdrant")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if o.Patience <= 0 {
			return usage.Errorf("--timeout must be more than 0, not %v", o.Patience)
		}
		if err := flagsFromEnvironment(f.set, "target", "base-url"); err != nil {
			return err
		}
		o.Target, o.BaseURL, o.Unisolated = f.spec.Target, f.baseURL, f.spec.Needs.OwnAccess
		o.Config, o.ConfigErr = a.config()
		checks := doctor.Examine(cmd.Context(), o)
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		ok := !slices.ContainsFunc(checks, func(c doctor.Checkup) bool { return c.Status == doctor.Broken })
		if err := a.print(map[string]any{"ok": ok, "version": version(), "checks": checks}, func(p *page) { printCheckups(p, checks) }); err != nil || ok {
			return err
		}
		return statusFailed
	}
	return cmd
}

func printCheckups(p *page, checks []doctor.Checkup) {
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
		if c.Status == doctor.Broken {
			failed = append(failed, c.Name)
		}
	}
	p.table(rows)
	p.blank()
	if len(failed) == 0 {
		p.linef("Nothing that is configured is broken.")
	} else {
		p.linef("Broken: %s.", words.List(failed))
	}
}
