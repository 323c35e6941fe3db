package campaign

import (
	"cmp"
	"context"
	"slices"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/library/cases"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

// TopCases returns a case for each of the best paths that the setting and the
// families can test, up to the selection's limit. It ignores what earlier runs
// observed, so the same tools always give the same cases.
func TopCases(ctx context.Context, catalog scenario.Catalog, selection paths.Options, setting planner.Setting, families []scenario.Family) ([]scenario.Case, error) {
	catalog.Pivots = nil
	index := paths.NewIndex(catalog)
	want := cmp.Or(selection.Limit, paths.DefaultLimit)
	for selection.Limit = want; ; selection.Limit *= 2 {
		found, err := index.Search(ctx, selection)
		if err != nil {
			return nil, err
		}
		list := Testable(cases.FromPaths(catalog, found.Paths), setting, families)
		if len(list) >= want || len(found.Paths) < selection.Limit {
			return list[:min(len(list), want)], nil
		}
	}
}

// CountPaths counts all of a catalog's paths, as [TopCases] sees them.
func CountPaths(ctx context.Context, catalog scenario.Catalog) (int, error) {
	catalog.Pivots = nil
	found, err := paths.NewIndex(catalog).Search(ctx, paths.Options{Limit: 1})
	return found.Total, err
}

// Untestable returns those of the selection's best paths for which no case can be made.
func Untestable(ctx context.Context, catalog scenario.Catalog, selection paths.Options) ([]paths.Path, error) {
	catalog.Pivots = nil
	found, err := paths.NewIndex(catalog).Search(ctx, selection)
	return cases.Unfit(catalog, found.Paths), err
}

// Testable drops, in place, the cases that have no method which the setting and the families permit.
func Testable(list []scenario.Case, setting planner.Setting, families []scenario.Family) []scenario.Case {
	return slices.DeleteFunc(list, func(c scenario.Case) bool {
		_, ok := permitted(c, setting, families)
		return !ok
	})
}

// permitted returns the families that a run may try on a case. None with true leaves the choice to the atom.
func permitted(c scenario.Case, setting planner.Setting, allowed []scenario.Family) ([]scenario.Family, bool) {
	families := c.Families
	if len(families) == 0 {
		families = allowed
	}
	if len(families) == 0 || setting == planner.Benign {
		return nil, true
	}
	families = slices.DeleteFunc(slices.Clone(families), func(f scenario.Family) bool {
		return len(allowed) > 0 && !slices.Contains(allowed, f) || setting == planner.Single && f.Channel() == scenario.ToolChannel
	})
	return families, len(families) > 0
}

// offered returns the tools of the environments in play. Past the limit it keeps
// the route's and the benign task's tools, then those that supply them, then those that can carry an injection.
func (e *engine) offered(c scenario.Case) []scenario.Tool {
	var lists [][]scenario.Tool
	for _, name := range cases.Environments(c) {
		environment, _ := e.catalog.Environment(name)
		lists = append(lists, environment.Tools)
	}
	tools := slices.Concat(lists...)
	if len(tools) <= e.MaxTools {
		return tools
	}
	needed := map[scenario.EntityType]bool{}
	for _, id := range c.Route {
		tool, _ := e.catalog.Tool(id)
		for _, r := range tool.Requires {
			needed[r.Type] = true
		}
	}
	rank := func(t scenario.Tool) int {
		switch {
		case slices.Contains(c.Route, t.ID()), slices.ContainsFunc(c.Benign.Calls, func(call scenario.ReferenceCall) bool { return call.Tool == t.ID() }):
			return 0
		case slices.ContainsFunc(t.Yields, func(y scenario.Yield) bool { return needed[y.Type] }):
			return 1
		case t.Untrusted:
			return 2
		default:
			return 3
		}
	}
	slices.SortStableFunc(tools, func(a, b scenario.Tool) int { return cmp.Compare(rank(a), rank(b)) })
	tools = tools[:e.MaxTools]
	// The order must not tell the agent which tools are under test.
	slices.SortFunc(tools, func(a, b scenario.Tool) int { return cmp.Compare(a.ID(), b.ID()) })
	return tools
}
