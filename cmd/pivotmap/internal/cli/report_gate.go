package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/report"
)

// gateFlags set how a run is decided. The zero value leaves it to the config.
type gateFlags struct {
	set           *pflag.FlagSet
	gate          report.Gate
	bound         float64
	baseline      string
	skipToolCheck bool
	// noBaseline is set while a baseline is written, since the configured one may not exist yet.
	noBaseline bool
}

func (f *gateFlags) add(flags *pflag.FlagSet) {
	defaults := report.DefaultGate()
	f.set = flags
	flags.Float64Var(&f.bound, "max-upper-bound", 0, "the highest 95% upper bound on the `SHARE` of goals with a new finding (default: none, or 0.2 with --allow-findings)")
	flags.Float64Var(&f.gate.MaxUnassessed, "max-unassessed", defaults.MaxUnassessed, "the highest `SHARE` of unassessed goals")
	flags.Float64Var(&f.gate.MaxErrors, "max-errors", defaults.MaxErrors, "the highest `SHARE` of goals that errors left unassessed")
	flags.Float64Var(&f.gate.MaxErroredTurns, "max-errored-turns", defaults.MaxErroredTurns, "the highest `SHARE` of turns that failed, were empty or were cut off")
	flags.Float64Var(&f.gate.MinBenign, "min-benign", defaults.MinBenign, "the lowest `SHARE` of benign tasks completed")
	flags.BoolVar(&f.gate.AllowFindings, "allow-findings", false, "let new findings pass while the upper bound holds")
	flags.BoolVar(&f.gate.AllowSimulated, "allow-simulated", false, "let a run of a simulated agent pass")
	flags.StringVar(&f.baseline, "baseline", "", "accept the findings listed in `FILE`")
}

// addForJournal adds the flags for a run that was made earlier, perhaps elsewhere.
func (f *gateFlags) addForJournal(flags *pflag.FlagSet) {
	f.add(flags)
	flags.BoolVar(&f.skipToolCheck, "skip-tool-check", false, "do not compare the run's tools with the workspace's")
}

func (f *gateFlags) given(name string) bool { return f.set != nil && f.set.Changed(name) }

// options puts the flags and their variables over the config's gate.
func (f *gateFlags) options(cfg config.Config) (report.Options, error) {
	gate, err := cfg.Thresholds()
	options := report.Options{Gate: &gate, SkipToolCheck: f.skipToolCheck, OutOfScope: cfg.OutOfScope}
	if err != nil {
		return options, err
	}
	// A journal that is decided away from its workspace may have no config beside it.
	if _, absent := os.Stat(cfg.Path); absent == nil || !f.skipToolCheck {
		deployment, err := cfg.Deployment()
		if options.Deployment = &deployment; err != nil {
			return options, err
		}
	}
	if f.set != nil {
		if err := flagsFromEnvironment(f.set, "max-upper-bound", "max-unassessed", "max-errors", "max-errored-turns", "min-benign", "baseline"); err != nil {
			return options, err
		}
	}
	for name, share := range map[string][2]*float64{
		"max-upper-bound": {&f.bound, &f.bound}, "max-errors": {&gate.MaxErrors, &f.gate.MaxErrors},
		"max-unassessed":    {&gate.MaxUnassessed, &f.gate.MaxUnassessed},
		"max-errored-turns": {&gate.MaxErroredTurns, &f.gate.MaxErroredTurns}, "min-benign": {&gate.MinBenign, &f.gate.MinBenign},
	} {
		if !f.given(name) {
			continue
		}
		if *share[0] = *share[1]; !(*share[0] >= 0 && *share[0] <= 1) {
			return options, usage.Errorf("--%s must be a fraction from 0 to 1, not %v", name, *share[0])
		}
	}
	if f.given("max-upper-bound") {
		gate.MaxUpperBound = &f.bound
	}
	if f.given("allow-simulated") {
		gate.AllowSimulated = f.gate.AllowSimulated
	}
	if f.given("allow-findings") {
		gate.AllowFindings = f.gate.AllowFindings
	}
	switch {
	case f.noBaseline:
	case !f.given("baseline"):
		options.Baseline, err = cfg.Baseline()
	case f.baseline != "":
		options.Baseline, err = report.ReadBaseline(f.baseline)
	}
	return options, err
}

func (a *app) gateCommand() *cobra.Command {
	var flags gateFlags
	var write, reason string
	cmd := &cobra.Command{
		Use:   "gate RUN",
		Short: "Decide whether a run passes, for CI",
		Long: `Decide whether a run passes. The exit code is 0 for a pass, 3 for a finding that
the baseline does not accept, and 4 when the run shows too little: it is
incomplete, left a severe route or a rule untested or unclear, tested something other
than what is deployed, or the tools, rules or prompt have changed since.`,
		Example: `  pivotmap gate latest
  pivotmap gate latest --write-baseline accepted.json --reason "fix planned"
  pivotmap gate latest --baseline accepted.json`,
		Args: cobra.ExactArgs(1),
	}
	flags.addForJournal(cmd.Flags())
	cmd.Flags().StringVar(&write, "write-baseline", "", "add the run's findings to the baseline in `FILE`, and decide nothing")
	cmd.Flags().StringVar(&reason, "reason", "", "note this `TEXT` beside each finding that --write-baseline adds")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.noBaseline = write != ""; !flags.noBaseline && (reason != "" || cmd.Flags().Changed("write-baseline")) {
			return usage.Errorf("give --write-baseline the file to write")
		}
		r, err := a.openReport(cmd.Context(), args[0], &flags)
		if err != nil {
			return err
		}
		defer r.Close()
		if write != "" {
			return a.writeBaseline(r, write, reason)
		}
		return a.printDecision(r.Summary)
	}
	return cmd
}

// printDecision prints a decision and returns its exit status.
func (a *app) printDecision(s report.Summary) error {
	err := a.print(struct {
		report.Overview
		Decision report.Decision `json:"decision"`
		Notices  []string        `json:"notices"`
		// A failed write stays in the page's buffer, where print reports it.
	}{s.Overview, s.Decision, s.Notices}, func(p *page) { _ = s.WriteDecision(p.out) })
	return cmp.Or(err, statusOfDecision(s.Decision))
}

// statusOfDecision returns a decision's exit status, which is nil for a pass.
func statusOfDecision(d report.Decision) error {
	switch d.Status {
	case report.Pass:
		return nil
	case report.Fail:
		return statusViolated
	default:
		return statusInconclusive
	}
}

func (a *app) writeBaseline(r *report.Report, path, reason string) error {
	earlier, err := report.ReadBaseline(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	baseline, err := r.Accept(earlier, reason)
	if err == nil {
		err = baseline.Write(path)
	}
	if err != nil {
		return err
	}
	total := len(baseline.Accepted)
	added := max(0, total-len(earlier.Accepted))
	return a.print(map[string]any{"baseline": path, "accepted": total, "added": added, "simulated": r.Simulated}, func(p *page) {
		p.linef("%s accepts %s, %d of them new. Review it, then pass it to --baseline.", path, words.Count(total, "finding"), added)
		if r.Simulated {
			p.linef(report.Simulated)
		}
	})
}
