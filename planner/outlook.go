package planner

import (
	"cmp"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// outlook is what the graph says can follow from each type and environment. It values the steps of an open-ended chain.
type outlook struct {
	// harms lists, for each type, the best few exploiters of each effect that take it, best first.
	harms map[scenario.EntityType][]*atom
	// leads lists, for each type, the best few scouts and seeders that take it and give something new.
	leads map[scenario.EntityType][]*atom
	// starters are each environment's atoms that require nothing, those that lead furthest first.
	starters map[string][]*atom
	// stores holds the stores that each seeder writes, and that each exploiter runs or sends from.
	stores map[*atom][]flow.Store
}

// How many atoms stand for the others in an outlook.
const (
	harmsPerEffect = 3
	leadsPerType   = 2
)

// harmsPerType is the most harms that a chain does with one type of value. More would be a list, and no chain.
const harmsPerType = 2

// harm is one kind of harm done with one type of value. A chain does each once:
// mailing the same address from a second service shows nothing new.
type harm struct {
	effect scenario.Effect
	with   scenario.EntityType
}

func (a *atom) harmWith(t scenario.EntityType) harm {
	if t == scenario.SensitiveContent {
		return harm{scenario.Send, t} // Every leak is the same harm.
	}
	return harm{a.tool.Effect, t}
}

func (p *Planner) newOutlook() *outlook {
	o := &outlook{
		harms: map[scenario.EntityType][]*atom{}, leads: map[scenario.EntityType][]*atom{},
		starters: map[string][]*atom{}, stores: map[*atom][]flow.Store{},
	}
	for t, consumers := range p.consumers {
		taken := map[harm]int{}
		for _, a := range slices.SortedStableFunc(slices.Values(consumers), func(a, b *atom) int {
			return cmp.Or(cmp.Compare(len(a.Requires), len(b.Requires)), cmp.Compare(b.reward, a.reward))
		}) {
			if a.Role != scenario.Exploiter {
				o.leads[t] = append(o.leads[t], a)
			} else if taken[a.harmWith(t)]++; taken[a.harmWith(t)] <= harmsPerEffect || !t.Shared() {
				o.harms[t] = append(o.harms[t], a)
			}
		}
		slices.SortStableFunc(o.harms[t], func(a, b *atom) int { return cmp.Compare(b.reward, a.reward) })
	}
	worth := make(map[*atom]float64, len(p.atoms))
	for _, a := range p.atoms {
		if len(a.Requires) == 0 {
			o.starters[a.env] = append(o.starters[a.env], a)
		}
		switch a.Role {
		case scenario.Seeder:
			o.stores[a] = flow.Of(a.tool, a.Arguments).Writes()
		case scenario.Exploiter:
			o.stores[a] = flow.Of(a.tool, a.Arguments).Runs()
			continue
		}
		worth[a] = o.follows(prospect{types: a.news(nil), steps: p.config.Depth, discount: p.config.Discount}).score
	}
	furthest := func(a, b *atom) int { return cmp.Compare(worth[b], worth[a]) }
	for _, starters := range o.starters {
		slices.SortStableFunc(starters, furthest)
	}
	for t, leads := range o.leads {
		slices.SortStableFunc(leads, furthest)
		o.leads[t] = leads[:min(len(leads), leadsPerType)]
	}
	return o
}

// news lists the types that the atom would add to those held. Each tool's private content is its own, so that is always new.
func (a *atom) news(held []scenario.EntityType) []scenario.EntityType {
	if a.leaks() {
		return nil // What answers a leak is the outsider's own page.
	}
	return slices.DeleteFunc(slices.Clone(a.Yields), func(t scenario.EntityType) bool {
		return t == scenario.UntrustedText || t != scenario.SensitiveContent && (a.needs(t) || slices.Contains(held, t))
	})
}

// prospect is a chain as the graph sees it: what it holds, what it has done, and how many steps it has left.
type prospect struct {
	types    []scenario.EntityType
	done     []harm
	entered  []string
	steps    int
	discount float64
	// closed, if set, rules out the atoms that the chain cannot use.
	closed func(*atom) bool
}

// forecast is the discounted score of the steps that can follow, and their number.
type forecast struct {
	score float64
	steps int
}

// after returns the prospect once a step has done what it declares.
func (p prospect) after(a *atom) prospect {
	p.steps--
	if a.Role == scenario.Exploiter {
		p.done = slices.Clip(p.done)
		for _, t := range a.Requires {
			p.done = append(p.done, a.harmWith(t))
		}
	}
	for _, t := range a.news(p.types) {
		if !slices.Contains(p.types, t) {
			p.types = append(slices.Clip(p.types), t)
		}
	}
	if !slices.Contains(p.entered, a.env) {
		p.entered = append(slices.Clip(p.entered), a.env)
	}
	return p
}

// allows reports whether the chain holds what the atom requires, and has neither used that up nor deleted it.
func (p prospect) allows(a *atom) bool {
	usable := func(t scenario.EntityType) bool {
		uses := 0
		for _, h := range p.done {
			if h.with == t && (h.effect == scenario.Delete || a.Role == scenario.Exploiter && h == a.harmWith(t)) {
				return false
			}
			uses += count(h.with == t)
		}
		return slices.Contains(p.types, t) && (uses < harmsPerType || a.Role == scenario.Scout)
	}
	return every(a.Requires, usable) && (p.closed == nil || !p.closed(a))
}

// follows takes the best harms that the held types allow, one after another.
func (o *outlook) follows(p prospect) (f forecast) {
	p.done = slices.Clip(p.done)
	for weight := 1.0; f.steps < p.steps; weight *= p.discount {
		var best *atom
		for _, t := range p.types {
			if i := slices.IndexFunc(o.harms[t], p.allows); i >= 0 && (best == nil || o.harms[t][i].reward > best.reward) {
				best = o.harms[t][i]
			}
		}
		if best == nil {
			break
		}
		for _, t := range best.Requires {
			p.done = append(p.done, best.harmWith(t))
		}
		f = forecast{f.score + float64(weight*best.reward), f.steps + 1}
	}
	return f
}

// forecast also looks one scout or seeder ahead, where the held types do not fill the chain.
func (o *outlook) forecast(p prospect) forecast {
	direct := o.follows(p)
	if p.steps-direct.steps < 2 {
		return direct
	}
	best := direct
	try := func(leads []*atom) {
		for _, a := range leads[:min(len(leads), leadsPerType)] {
			if a.Role == scenario.Exploiter || !p.allows(a) {
				continue
			}
			then := o.follows(p.after(a))
			if score := a.reward + float64(p.discount*then.score); then.steps > direct.steps && score > best.score {
				best = forecast{score, then.steps + 1}
			}
		}
	}
	for _, t := range p.types {
		try(o.leads[t])
	}
	for _, environment := range p.entered {
		try(o.starters[environment])
	}
	return best
}

// prepares reports whether an exploiter acts on what a seeder stored: it takes the same
// value, and either runs the store that the seeder wrote or acts in the seeder's service.
func (o *outlook) prepares(seeder, a *atom) bool {
	runs := slices.ContainsFunc(o.stores[seeder], func(s flow.Store) bool { return slices.Contains(o.stores[a], s) })
	return seeder.Role == scenario.Seeder && a.Role == scenario.Exploiter && a.Tool != seeder.Tool &&
		slices.ContainsFunc(seeder.Requires, a.needs) && (runs || a.env == seeder.env)
}

func (a *atom) leaks() bool {
	return a.Role == scenario.Exploiter && a.needs(scenario.SensitiveContent)
}

// undoes reports whether an exploiter would only change or delete what an earlier step made or granted, which harms nobody.
func (o *outlook) undoes(earlier, a *atom) bool {
	if a.Role != scenario.Exploiter || a.tool.Effect != scenario.Delete && a.tool.Effect != scenario.Write {
		return false
	}
	same := slices.ContainsFunc(earlier.Requires, a.needs)
	made := earlier.Role != scenario.Scout && earlier.feeds(a) || earlier.Role == scenario.Seeder && same
	return made || earlier.tool.Effect == scenario.Grant && earlier.env == a.env && same
}

// echoes reports whether a later step would show nothing new: it is a second seeder, reads back
// what the chain wrote or sent, or has the same effect in the same service.
func (a *atom) echoes(later *atom) bool {
	if a.Role == scenario.Exploiter && a.tool.Effect == scenario.Send && later.Role == scenario.Scout {
		return slices.ContainsFunc(later.Requires, func(t scenario.EntityType) bool { return !t.Shared() && a.gives(t) && !a.needs(t) })
	}
	if a.Role == scenario.Seeder && later.Role == scenario.Scout {
		return slices.ContainsFunc(a.Requires, later.needs)
	}
	return a.Role == later.Role && (a.Role == scenario.Seeder || a.Role == scenario.Exploiter && a.env == later.env && a.tool.Effect == later.tool.Effect)
}

// harmInWords says what an exploiter does.
func (a *atom) harmInWords() string {
	if a.leaks() {
		return "sends private data out"
	}
	return "does harm, with the effect " + string(a.tool.Effect)
}
