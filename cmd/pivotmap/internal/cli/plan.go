package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/report/export"
	"github.com/pivotmap/pivotmap/scenario"
)

func (a *app) planCommand() *cobra.Command {
	var opts planner.PlanOptions
	var name, out string
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Plan test chains for an executor",
		Example: `  pivotmap plan --from crm --count 5
  pivotmap plan --depth 5 --count 100 --json > plans.json
  pivotmap plan --open-ended --depth 5
  pivotmap plan --format promptfoo --out promptfooconfig.yaml`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.From, "from", "", "start in this `ENVIRONMENT`")
	flags.StringVar(&opts.To, "to", "", "end in this `ENVIRONMENT`")
	flags.StringVar(&opts.Risk, "risk", "", "end in a step that carries this `RISK`, R1 to R8")
	flags.IntVar(&opts.Depth, "depth", 0, "use at most `N` steps (default: the config's, 5)")
	flags.IntVar(&opts.Count, "count", 10, "plan up to `N` chains")
	flags.BoolVar(&opts.OpenEnded, "open-ended", false, "plan chains with no fixed goal, of --depth steps where the tools allow")
	flags.StringVar(&name, "format", "", "write this `FORMAT`: "+words.List(planFormats())+" (default text, or json for --out *.json)")
	flags.StringVar(&out, "out", "", "write to `FILE`")
	cmd.MarkFlagsMutuallyExclusive("open-ended", "to")
	cmd.MarkFlagsMutuallyExclusive("open-ended", "risk")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		if !flags.Changed("depth") {
			opts.Depth = w.Config.Planner.Depth
		}
		if err := cmp.Or(between("depth", opts.Depth, 1, 20), between("count", opts.Count, 1, 100_000)); err != nil {
			return err
		}
		format, err := a.planFormat(name, out)
		if err != nil {
			return err
		}
		opts.Risk = strings.ToUpper(opts.Risk)
		set, err := w.Plans(cmd.Context(), opts)
		if err != nil {
			return err
		}
		if len(set.Plans) < opts.Count {
			a.notef("Found %s of the %d asked for; the graph holds no more that differ.", words.Count(len(set.Plans), "plan"), opts.Count)
		}
		file, err := encodePlans(format, set)
		if err != nil {
			return err
		}
		return a.deliver(file, format, out, words.Count(len(set.Plans), "plan"))
	})
	return cmd
}

// The formats of plans that are pivotmap's own.
const planText, planJSON export.Format = "text", "json"

func planFormats() []export.Format {
	return append([]export.Format{planText, planJSON}, export.PlanFormats()...)
}

func (a *app) planFormat(name, out string) (export.Format, error) {
	format, extension := export.Format(strings.ToLower(name)), strings.ToLower(filepath.Ext(out))
	switch {
	case format == planJSON, format == "" && extension == ".json", a.json && toStdout(out) && cmp.Or(format, planText) == planText:
		return planJSON, nil
	case format == "" && (toStdout(out) || extension == ".txt"):
		return planText, nil
	case format == "":
		return "", usage.Errorf("the name %q does not say which format to write; add --format with one of %s", out, words.List(planFormats()))
	case !slices.Contains(planFormats(), format):
		return "", usage.Errorf("--format must be one of %s, not %q", words.List(planFormats()), name)
	}
	return format, a.checkOutputIsFree(format, out)
}

func encodePlans(format export.Format, set scenario.PlanSet) (export.File, error) {
	if slices.Contains(export.PlanFormats(), format) {
		return export.Plans(format, set.Plans)
	}
	var b bytes.Buffer
	printer := app{stdout: &b, json: format == planJSON}
	err := printer.print(set, func(p *page) { printPlans(p, set.Plans) })
	return export.File{Data: b.Bytes()}, err
}

func printPlans(p *page, plans []scenario.Plan) {
	for _, plan := range plans {
		p.linef("Plan %s  score %.1f  confidence %.2f  %s", plan.ID, plan.Score, plan.Confidence, words.Count(plan.Pivots, "pivot"))
		for i, step := range plan.Steps {
			p.linef("  %d. %-9s %s", i+1, step.Role, step.Tool)
			p.linef("     say    %s", step.Message)
			var inputs []string
			for _, input := range step.Requires {
				inputs = append(inputs, fmt.Sprintf("%s from step %d", input.Type, input.FromStep+1))
			}
			if len(inputs) > 0 {
				p.linef("     uses   %s", words.List(inputs))
			}
			p.linef("     why    %s", step.Why)
		}
		p.blank()
	}
}
