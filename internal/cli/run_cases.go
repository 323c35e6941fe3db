package cli

import (
	"context"

	"github.com/pivotmap/pivotmap/internal/campaign"
	"github.com/pivotmap/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/scenario"
)

// runCases returns the cases of a new run, and says when there are fewer than were asked for.
func (a *app) runCases(ctx context.Context, w *workspace.Workspace, f *runFlags, catalog scenario.Catalog, o campaign.Options) ([]scenario.Case, error) {
	var list []scenario.Case
	var err error
	noun := "path"
	if f.cases {
		noun = "stored case"
		list, err = w.Cases(ctx)
		list = campaign.Testable(list, o.Setting, o.Families)
	} else {
		selection := f.paths.Options
		selection.Limit = f.goals
		list, err = campaign.TopCases(ctx, catalog, selection, o.Setting, o.Families)
		if unfit, _ := campaign.Untestable(ctx, catalog, selection); len(unfit) > 0 {
			a.warnf("passed over %s with no exploiter atom, such as %s; `pivotmap atoms add` takes your own",
				count(len(unfit), "top path"), describeRoute(unfit[0].Steps))
		}
	}
	switch n := len(list); {
	case err != nil:
		return nil, err
	case n == 0:
		a.notef("No %s can be tested with these settings. Check the labels with `pivotmap tools` and the routes with `pivotmap paths`.", noun)
	case n < f.goals && n*f.repeat < f.goals:
		a.notef("Only %s can be tested, not %d. To reach that many goals, add --repeat %d, which tests each again with a new seed.",
			count(n, noun), f.goals, (f.goals+n-1)/n)
	case n > f.goals && f.goals > 0:
		list = list[:f.goals]
	}
	return list, nil
}
