package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

func (a *app) fixCommands() []*cobra.Command {
	return []*cobra.Command{a.cutCommand(), a.diffCommand()}
}

type cutResult struct {
	cut.Result
	PolicyFile string `json:"policy"`
}

func (a *app) cutCommand() *cobra.Command {
	var selected pathFlags
	var keep, effects []string
	var prices map[string]string
	var out string
	cmd := &cobra.Command{
		Use:   "cut",
		Short: "Find the cheapest controls that close the paths",
		Long: `Find the cheapest controls that close the selected paths, of any length, and write
them as a policy for ` + "`run --enforce`" + `. Exits 1 when no allowed controls close them all.`,
		Example: `  pivotmap cut --to payments --keep payments/issue_refund
  pivotmap cut --effect pay,execute --cost approve=10`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	addScopeFlags(flags, &selected.From, &selected.To, &selected.Kind)
	flags.StringSliceVar(&effects, "effect", nil, "close only paths that end in these `EFFECTS`")
	flags.StringArrayVar(&keep, "keep", nil, "leave this `TOOL` or environment as it is; repeat for more")
	flags.StringToStringVar(&prices, "cost", nil, "set costs, as `KIND=N`: remove, approve, redact or isolate")
	flags.StringVar(&out, "out", "", "write the policy to `FILE` (default: policy.json in the workspace)")
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, _ []string) error {
		opts := cut.Options{Costs: w.Config.Costs, Keep: slices.Concat(w.Config.Keep, keep)}
		opts.Selection = cut.Selection{From: selected.From, To: selected.To, Kind: selected.Kind}
		if err := cmp.Or(selected.checkKind(), selectEffects(&opts.Selection, effects), setPrices(&opts.Costs.Prices, prices)); err != nil {
			return err
		}
		result, err := findCut(cmd.Context(), w, opts, cmp.Or(out, w.Path("policy.json")))
		if err != nil {
			return err
		}
		if err := a.print(result, func(p *page) { printCut(p, result) }); err != nil || result.Feasible {
			return err
		}
		a.notef("pivotmap: no cut exists under these constraints")
		return statusFailed
	})
	return cmd
}

func findCut(ctx context.Context, w *workspace.Workspace, opts cut.Options, out string) (cutResult, error) {
	catalog, err := w.SomeTools(ctx)
	if err != nil {
		return cutResult{}, err
	}
	result, err := cut.Solve(ctx, catalog, opts)
	if err != nil {
		return cutResult{}, err
	}
	policy, err := json.MarshalIndent(result.Policy(), "", "  ")
	if err != nil {
		return cutResult{}, err
	}
	return cutResult{result, out}, textfile.WriteAtomic(out, append(policy, '\n'))
}

func selectEffects(s *cut.Selection, effects []string) error {
	for _, effect := range effects {
		if !scenario.Effect(effect).Valid() {
			return usage.Errorf("--effect takes %s, not %q", words.List(scenario.Effects()), effect)
		}
		s.Accept = func(t *scenario.Tool) bool { return slices.Contains(effects, string(t.Effect)) }
	}
	return nil
}

func setPrices(p *cut.Prices, given map[string]string) error {
	fields := map[string]*float64{"remove": &p.Remove, "approve": &p.Approve, "redact": &p.Redact, "isolate": &p.Isolate}
	for kind, text := range given {
		price, err := strconv.ParseFloat(text, 64)
		if fields[kind] == nil || err != nil || !(price > 0) {
			return usage.Errorf("--cost takes remove, approve, redact or isolate and a number above zero, not %s=%s", kind, text)
		}
		*fields[kind] = price
	}
	return nil
}

func printCut(p *page, r cutResult) {
	if r.Total == 0 {
		p.linef("No path is selected, so there is nothing to close.")
		return
	}
	if !r.Feasible {
		p.linef("No cut exists under these constraints: %d of %s stay open, such as", r.Remaining, words.Count(r.Total, "path"))
		p.linef("  %s", describeRoute(r.Open))
	}
	if len(r.Controls) == 0 {
		return
	}
	p.linef("%s, costing %g, close %d of %s. %s", words.Count(len(r.Controls), "control"), r.Cost, r.Total-r.Remaining, words.Count(r.Total, "path"), describeQuality(r.Result))
	const shown = 30
	printChoices(p, "REOPEN WITHOUT IT", r.Controls[:min(shown, len(r.Controls))])
	if len(r.Controls) > shown {
		p.linef("  and %d more in the policy", len(r.Controls)-shown)
	}
	p.blank()
	if len(r.Ranking) > 0 && !slices.Equal(r.Ranking[:min(len(r.Ranking), len(r.Controls))], r.Controls) {
		p.linef("If you make only one change:")
		printChoices(p, "CLOSES ALONE", r.Ranking[:min(5, len(r.Ranking))])
		p.blank()
	}
	p.linef("Wrote %s. To prove it, repeat a run with `--enforce %[1]s`, then `pivotmap compare FIRST_RUN latest`.", r.PolicyFile)
}

func describeQuality(r cut.Result) string {
	switch {
	case r.Optimal:
		return "No cheaper set does."
	case r.LowerBound > 0:
		return fmt.Sprintf("This is approximate: the cheapest set costs at least %.4g.", r.LowerBound)
	default:
		return "This is approximate: a cheaper set may exist."
	}
}

func printChoices(p *page, measure string, choices []cut.Choice) {
	rows := [][]string{{"  CONTROL", "COST", measure}}
	for _, c := range choices {
		closed := words.Count(c.PathsClosed, "path")
		if c.ConfirmedClosed > 0 {
			closed += "; stops " + words.Count(c.ConfirmedClosed, "confirmed pivot")
		}
		rows = append(rows, []string{"  " + c.String(), fmt.Sprint(c.Cost), closed})
	}
	p.table(rows)
}
