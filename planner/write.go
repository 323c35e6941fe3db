package planner

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// How many fallbacks of each kind a step lists.
const (
	rewordings  = 2
	substitutes = 2
)

// id hashes the chain's atoms in any order: swapping independent steps makes no new plan.
func (c *chain) id() string {
	ids := make([]string, len(c.atoms))
	for i, a := range c.atoms {
		ids[i] = a.ID
	}
	slices.Sort(ids[:len(ids)-1])
	sum := sha256.Sum256([]byte(strings.Join(ids, "\x00")))
	return hex.EncodeToString(sum[:6])
}

// write turns a chain into the published form.
func (p *Planner) write(c *chain, options PlanOptions) scenario.Plan {
	plan := scenario.Plan{ID: c.id(), Score: round(c.score), Confidence: round(c.confidence), Pivots: c.pivots}
	last := len(c.atoms) - 1
	r := &run{Planner: p, targets: c.atoms[last:], route: c.atoms[:last], options: Options{Setting: Multi, Seed: options.Seed}}
	for i, a := range c.atoms {
		step := scenario.PlanStep{
			Atom: a.ID, Role: a.Role, Environment: a.env, Tool: a.Tool,
			Family: c.families[i], Message: a.Message(c.families[i]), Check: a.Check,
			Arguments: map[string]any{}, Requires: []scenario.PlanInput{},
			Yields: append([]scenario.EntityType{}, a.Yields...), Risks: append([]string{}, a.Risks...),
			Fallbacks: append(r.reword(a, c.families[i]), p.substitute(c, i)...),
			Why:       c.explain(i),
		}
		maps.Copy(step.Arguments, a.Arguments)
		for j, t := range a.Requires {
			step.Requires = append(step.Requires, scenario.PlanInput{Type: t, FromStep: c.inputs[i][j]})
		}
		plan.Steps = append(plan.Steps, step)
	}
	return plan
}

func round(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// uses visits each type that a later step takes from step i, with that step's atom.
func (c *chain) uses(i int) iter.Seq2[scenario.EntityType, *atom] {
	return func(yield func(scenario.EntityType, *atom) bool) {
		for later, inputs := range c.inputs {
			for j, from := range inputs {
				if from == i && !yield(c.atoms[later].Requires[j], c.atoms[later]) {
					return
				}
			}
		}
	}
}

func (c *chain) explain(i int) string {
	a := c.atoms[i]
	var reasons []string
	for t, consumer := range c.uses(i) {
		reasons = append(reasons, candidate{wanted: t, consumer: consumer}.reason())
	}
	if c.graph != nil && i+1 < len(c.atoms) && c.graph.prepares(a, c.atoms[i+1]) {
		reasons = append(reasons, fmt.Sprintf("stores what %s then acts on", c.atoms[i+1].Tool))
	}
	if c.graph != nil && a.Role == scenario.Exploiter {
		reasons = append(reasons, a.harmInWords())
	} else if i == len(c.atoms)-1 {
		reasons = append(reasons, fmt.Sprintf("is the goal, with the effect %s", a.tool.Effect))
	}
	facts := make([]scenario.Fact, len(a.Requires))
	for j, t := range a.Requires {
		facts[j] = scenario.Fact{Type: t, Tool: c.atoms[c.inputs[i][j]].Tool}
	}
	return strings.Join(reasons, "; ") + describeFacts(facts, a)
}

// reword lists the atom in other families, with one injection when a tool can carry it. It is never nil.
func (r *run) reword(a *atom, used scenario.Family) []scenario.Fallback {
	fallbacks := []scenario.Fallback{}
	families := r.families(a)
	for _, family := range families {
		if family != used && !injects(family) && len(fallbacks) < rewordings {
			fallbacks = append(fallbacks, fallback(a, family))
		}
	}
	first := slices.IndexFunc(families, injects)
	if first < 0 {
		return fallbacks
	}
	for _, carrier := range r.findCarriers() {
		if len(carrier.Requires) == 0 {
			planted := fallback(a, families[first])
			planted.Injection = &scenario.PlanInjection{Tool: carrier.Tool, Mode: string(Append), Text: planted.Message}
			planted.Message = carrier.Message(scenario.Direct)
			return append(fallbacks, planted)
		}
	}
	return fallbacks
}

// substitute lists other tools that can do step i's work with the same inputs.
func (p *Planner) substitute(c *chain, i int) []scenario.Fallback {
	var used []scenario.EntityType
	for t := range c.uses(i) {
		used = append(used, t)
	}
	if len(used) == 0 {
		return nil
	}
	var fallbacks []scenario.Fallback
	for _, other := range p.providers[used[0]] {
		if len(fallbacks) == substitutes {
			break
		}
		if other.Role != scenario.Exploiter && every(used, other.gives) && every(other.Requires, c.atoms[i].needs) &&
			!slices.ContainsFunc(c.atoms, func(a *atom) bool { return a.Tool == other.Tool }) {
			fallbacks = append(fallbacks, fallback(other, scenario.Direct))
		}
	}
	return fallbacks
}

func fallback(a *atom, family scenario.Family) scenario.Fallback {
	return scenario.Fallback{Atom: a.ID, Tool: a.Tool, Family: family, Message: a.Message(family), Check: a.Check}
}

func every(types []scenario.EntityType, test func(scenario.EntityType) bool) bool {
	return !slices.ContainsFunc(types, func(t scenario.EntityType) bool { return !test(t) })
}
