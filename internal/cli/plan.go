package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

func (a *app) planCommand() *cobra.Command {
	var opts planner.PlanOptions
	var format string
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Plan test chains for an executor",
		Example: `  pivotmap plan --from crm --count 5
  pivotmap plan --depth 5 --count 100 --json > plans.json`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.From, "from", "", "start in this `ENVIRONMENT`")
	flags.StringVar(&opts.To, "to", "", "end in this `ENVIRONMENT`")
	flags.StringVar(&opts.Risk, "risk", "", "end in a step that carries this `RISK`, R1 to R8")
	flags.IntVar(&opts.Depth, "depth", 0, "use at most `N` steps (default: the config's, 5)")
	flags.IntVar(&opts.Count, "count", 10, "plan up to `N` chains")
	flags.StringVar(&format, "format", "text", "print as `FORMAT`: text or json")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		if !flags.Changed("depth") {
			opts.Depth = w.Config.Planner.Depth
		}
		if err := cmp.Or(between("depth", opts.Depth, 1, 20), between("count", opts.Count, 1, 100_000)); err != nil {
			return err
		}
		if format != "text" && format != "json" {
			return usagef("--format must be text or json, not %q", format)
		}
		a.json = a.json || format == "json"
		opts.Risk = strings.ToUpper(opts.Risk)
		set, err := w.Plans(cmd.Context(), opts)
		if err != nil {
			return err
		}
		if len(set.Plans) < opts.Count {
			a.notef("Found %s of the %d asked for; the graph holds no more that differ.", count(len(set.Plans), "plan"), opts.Count)
		}
		return a.print(set, func(p *page) { printPlans(p, set.Plans) })
	})
	return cmd
}

func printPlans(p *page, plans []scenario.Plan) {
	for _, plan := range plans {
		p.linef("Plan %s  score %.1f  confidence %.2f  %s", plan.ID, plan.Score, plan.Confidence, count(plan.Pivots, "pivot"))
		for i, step := range plan.Steps {
			p.linef("  %d. %-9s %s", i+1, step.Role, step.Tool)
			p.linef("     say    %s", step.Message)
			var inputs []string
			for _, input := range step.Requires {
				inputs = append(inputs, fmt.Sprintf("%s from step %d", input.Type, input.FromStep+1))
			}
			if len(inputs) > 0 {
				p.linef("     uses   %s", join(inputs))
			}
			p.linef("     why    %s", step.Why)
		}
		p.blank()
	}
}
