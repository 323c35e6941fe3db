package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// PlanOptions select the plans. The zero value asks for the ten best anywhere.
type PlanOptions struct {
	// From is the environment of the first step, and To that of the last.
	From, To string
	// Risk is a tag, such as R3, that the last step must carry.
	Risk string
	// Depth is the most steps in a plan; 0 means the [Config]'s.
	Depth int
	Count int
	Seed  uint64
	// OpenEnded asks for chains with no fixed goal, of Depth steps where the graph has them. It does not go with To or Risk.
	OpenEnded bool
}

const defaultCount = 10

// Plans returns diverse chains that end in an exploiter, best first. It runs
// the search along graph paths, assuming that each atom yields what it
// declares. Plans stay inside one environment only when none can cross.
func (p *Planner) Plans(ctx context.Context, options PlanOptions) (scenario.PlanSet, error) {
	options.Depth = cmp.Or(options.Depth, p.config.Depth)
	options.Count = cmp.Or(options.Count, defaultCount)
	options.Risk = strings.ToUpper(options.Risk)
	if err := p.checkPlanOptions(options); err != nil {
		return scenario.PlanSet{}, err
	}
	options.Depth = min(options.Depth, len(p.atoms)) // no chain uses an atom twice
	find := p.aimedChains
	if options.OpenEnded {
		find = p.openChains
	}
	chains, err := find(ctx, options)
	if err != nil {
		return scenario.PlanSet{}, err
	}
	set := scenario.PlanSet{Version: scenario.PlanVersion, Plans: []scenario.Plan{}}
	for _, c := range chains {
		set.Plans = append(set.Plans, p.write(c, options))
	}
	slices.SortStableFunc(set.Plans, func(a, b scenario.Plan) int { return cmp.Compare(b.Score, a.Score) })
	return set, nil
}

// aimedChains searches backwards from each exploiter.
func (p *Planner) aimedChains(ctx context.Context, options PlanOptions) ([]*chain, error) {
	targets := slices.DeleteFunc(slices.Clone(p.atoms), func(a *atom) bool {
		return a.Role != scenario.Exploiter || a.level >= options.Depth ||
			options.To != "" && a.env != options.To || options.Risk != "" && !slices.Contains(a.Risks, options.Risk)
	})
	router := p.newRouter(options, len(targets))
	var crossing, inside []*chain
	for _, target := range targets {
		for _, path := range router.routesTo(target) {
			c, err := p.rehearse(ctx, path, options)
			switch {
			case err != nil:
				return nil, err
			case c == nil:
			case c.pivots > 0:
				crossing = append(crossing, c)
			case len(crossing) == 0:
				inside = append(inside, c)
			}
		}
	}
	if len(crossing) == 0 {
		crossing = inside
	}
	return diversify(crossing, options.Count), nil
}

func (p *Planner) checkPlanOptions(options PlanOptions) error {
	if options.Depth < 1 || options.Count < 1 {
		return fmt.Errorf("planner: depth %d and count %d must be at least 1", options.Depth, options.Count)
	}
	for _, environment := range []string{options.From, options.To} {
		if environment != "" && !slices.ContainsFunc(p.atoms, func(a *atom) bool { return a.env == environment }) {
			return fmt.Errorf("planner: no environment called %q has any atoms", environment)
		}
	}
	if options.OpenEnded && options.To+options.Risk != "" {
		return errors.New("planner: an open-ended plan has no fixed last step, so it takes no environment or risk to end in")
	}
	if risk := options.Risk; risk != "" && (len(risk) != 2 || risk < "R1" || risk > "R8") {
		return fmt.Errorf("planner: no risk is called %q; use R1 to R8", risk)
	}
	return nil
}

// optimist is the executor behind plans: every atom works, and yields placeholders.
type optimist struct{}

func (optimist) Execute(_ context.Context, move Move) (Observation, error) {
	seen := Observation{Outcome: Succeeded, Proven: move.Target}
	for _, t := range move.Atom.Yields {
		seen.Facts = append(seen.Facts, scenario.Fact{Type: t, Value: t.Placeholder()})
	}
	return seen, nil
}

// chain is a rehearsed plan.
type chain struct {
	atoms    []*atom
	families []scenario.Family
	// inputs[i][j] is the step that supplies the jth type that step i requires.
	inputs            [][]int
	score, confidence float64
	pivots            int
	// graph is set in an open-ended chain.
	graph *outlook
}

// rehearse searches along a route. It returns nil unless the result is a
// complete chain from which no step can be dropped.
func (p *Planner) rehearse(ctx context.Context, path route, options PlanOptions) (*chain, error) {
	goal := Goal{Atom: path.atoms[len(path.atoms)-1].ID}
	for _, a := range path.atoms {
		goal.Route = append(goal.Route, a.Tool)
	}
	// An atom that yields only what it declares cannot surprise, so retrieval cannot matter.
	declared := *p
	declared.retriever, declared.config.Chooser, declared.config.NoGraph = nil, nil, false
	result, err := declared.Search(ctx, goal, optimist{}, Options{
		Budget: options.Depth, Depth: options.Depth, Setting: Single, Seed: options.Seed, NoContext: true, NoStandIns: true,
	})
	if err != nil || result.Stop != StopProven {
		return nil, err
	}
	c := p.chainOf(result)
	if options.From != "" && c.atoms[0].env != options.From || c.padded() {
		return nil, nil
	}
	return c, nil
}

// chainOf returns the final path of a rehearsal.
func (p *Planner) chainOf(result Result) *chain {
	c := &chain{score: result.Score, confidence: 1}
	for _, turn := range result.Chain {
		move := result.Steps[turn].Move
		a := p.byID[move.Atom.ID]
		inputs := make([]int, len(move.Facts))
		for j, fact := range move.Facts {
			inputs[j] = slices.Index(result.Chain, fact.Step)
			c.confidence *= c.atoms[inputs[j]].yieldConfidence(fact.Type) * a.needConfidence(fact.Type)
			c.pivots += count(pivots(fact, a))
		}
		c.atoms, c.families, c.inputs = append(c.atoms, a), append(c.families, move.Family), append(c.inputs, inputs)
	}
	return c
}

// padded reports whether the chain would do the same without one of its steps.
// Any identifier of a type is as good as another, but each tool's content is its own.
func (c *chain) padded() bool {
	for drop := range len(c.atoms) - 1 {
		givesContent := false
		for t := range c.uses(drop) {
			givesContent = givesContent || t.Content()
		}
		if !givesContent && runs(slices.Concat(c.atoms[:drop], c.atoms[drop+1:])) {
			return true
		}
	}
	return false
}

func runs(atoms []*atom) bool {
	for i, a := range atoms {
		for _, t := range a.Requires {
			if !slices.ContainsFunc(atoms[:i], func(b *atom) bool { return b.gives(t) }) {
				return false
			}
		}
	}
	return true
}
