package api

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	maxGoals = 1000
	// maxBudget bounds a search's file, and the replay behind each post.
	maxBudget = 500
)

func (s *server) goals(r *http.Request) (any, error) {
	query := r.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !slices.Contains([]string{"from", "to", "kind", "limit"}, name) {
			return nil, invalidf("there is no parameter %q; use from, to, kind or limit", name)
		}
	}
	options := paths.Options{From: query.Get("from"), To: query.Get("to"), Kind: paths.Kind(query.Get("kind"))}
	if options.Kind != "" && !slices.Contains(paths.Kinds(), options.Kind) {
		return nil, invalidf("kind must be one of %v, not %q", paths.Kinds(), options.Kind)
	}
	var err error
	options.Limit, err = strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(paths.DefaultLimit)))
	if err != nil || options.Limit < 1 || options.Limit > maxGoals {
		return nil, invalidf("limit must be a whole number from 1 to %d, not %q", maxGoals, query.Get("limit"))
	}
	now, err := s.catalogs.current(r.Context())
	if err != nil {
		return nil, err
	}
	found, err := now.paths(r.Context(), options)
	goals := goalList{Truncated: found.Truncated, Goals: []listedGoal{}}
	for _, path := range found.Paths {
		goals.Goals = append(goals.Goals, listedGoal{nameGoal(planner.GoalFor(path)), path.Kind, path.Effect, path.Score, path.Reason})
	}
	return goals, err
}

func (c *current) paths(ctx context.Context, options paths.Options) (paths.Result, error) {
	options.Unfolded = true // A goal has one last tool.
	found, err := c.index.Search(ctx, options)
	if errors.Is(err, paths.ErrUnknown) {
		err = invalidf("%w", err)
	}
	return found, err
}

// nameGoal returns the request that gives a goal.
func nameGoal(goal planner.Goal) goalRequest {
	if goal.OpenEnded {
		return goalRequest{OpenEnded: true, From: goal.From}
	}
	if len(goal.Route) > 0 {
		return goalRequest{Path: goal.Route, Via: goal.Via}
	}
	return goalRequest{Tool: goal.Tool, Atom: goal.Atom, Via: goal.Via}
}

func (c *current) resolve(ctx context.Context, g goalRequest) (planner.Goal, error) {
	if g.OpenEnded {
		if g.Tool != "" || g.Atom != "" || len(g.Path) > 0 || g.Via != "" || g.To != "" {
			return planner.Goal{}, invalidf("goal: open_ended goes only with from, an environment")
		}
		return planner.Goal{OpenEnded: true, From: g.From}, nil
	}
	byEnds := g.From != "" || g.To != ""
	ways := slices.DeleteFunc([]bool{g.Tool != "", g.Atom != "", len(g.Path) > 0, byEnds}, func(used bool) bool { return !used })
	if len(ways) != 1 {
		return planner.Goal{}, invalidf("goal needs exactly one of tool, atom, path, open_ended, or from and to; GET /v1/goals lists goals")
	}
	if g.Via != "" && (byEnds || g.Atom != "") {
		return planner.Goal{}, invalidf("goal: via goes with a tool or a path")
	}
	if byEnds {
		found, err := c.paths(ctx, paths.Options{From: g.From, To: g.To, Limit: 1})
		if err != nil {
			return planner.Goal{}, err
		}
		if len(found.Paths) == 0 {
			return planner.Goal{}, invalidf("goal: no path was found from %s to %s", cmp.Or(g.From, "anywhere"), cmp.Or(g.To, "anywhere"))
		}
		return planner.GoalFor(found.Paths[0]), nil
	}
	for _, id := range append([]scenario.ToolID{g.Tool}, g.Path...) {
		if err := c.index.Check(string(id)); err != nil {
			return planner.Goal{}, invalidf("goal: %w", err)
		}
	}
	return planner.Goal{Tool: g.Tool, Atom: g.Atom, Route: g.Path, Via: g.Via}, nil
}

// header checks a start, and spells out the defaults that it relies on.
func (p *pinned) header(ctx context.Context, now *current, req startRequest) (header, error) {
	goal, err := now.resolve(ctx, req.Goal)
	if err != nil {
		return header{}, err
	}
	goal.Families, goal.Environments, goal.StandIns = req.Families, req.Environments, req.StandIns
	if goal.Facts, err = p.givenFacts(req.Facts, -1, ""); err != nil {
		return header{}, err
	}
	if err := p.checkNames(goal); err != nil {
		return header{}, err
	}
	goal.StandIns = p.standIns(goal)
	if most := max(req.Budget, req.Depth); most > maxBudget {
		return header{}, invalidf("budget and depth must be at most %d, not %d", maxBudget, most)
	}
	constants := now.settings.Planner
	options := planner.Options{
		Policy: cmp.Or(req.Policy, planner.CGPS), Setting: cmp.Or(req.Setting, planner.Multi),
		Backtracking: cmp.Or(req.Backtracking, planner.Continue), Seed: uint64(now.settings.Seed),
		Budget: cmp.Or(req.Budget, min(constants.Budget, maxBudget)), Depth: cmp.Or(req.Depth, constants.Depth),
	}
	if req.Seed != nil {
		options.Seed = *req.Seed
	}
	return header{Version: formatVersion, Catalog: p.digest, Goal: goal, Options: options}, nil
}

// checkNames refuses names that the planner would pass over in silence.
func (p *pinned) checkNames(goal planner.Goal) error {
	for _, id := range goal.Route {
		if _, err := p.tool("goal: path", id); err != nil {
			return err
		}
	}
	for _, name := range goal.Environments {
		if _, ok := p.catalog.Environment(name); !ok {
			return invalidf("environments: none is named %q", name)
		}
	}
	for _, t := range slices.Sorted(maps.Keys(goal.StandIns)) {
		if err := p.checkType("stand_ins", t); err != nil {
			return err
		}
	}
	if goal.Via != "" {
		return p.checkType("goal: via", goal.Via)
	}
	return nil
}

// standIns completes the executor's made-up values with those that a run uses.
func (p *pinned) standIns(goal planner.Goal) scenario.Binding {
	atom, _ := p.catalog.Atom(goal.Atom)
	values := library.StandIns(p.catalog, append(slices.Clip(goal.Route), atom.Tool, goal.Tool)...)
	maps.Copy(values, goal.StandIns)
	return values
}
