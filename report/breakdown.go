package report

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/report/stats"
	"github.com/pivotmap/pivotmap/scenario"
)

// Breakdown splits the results by one property.
type Breakdown struct {
	By    string `json:"by"`
	Title string `json:"title"`
	Note  string `json:"note,omitempty"`
	Rows  []Row  `json:"rows"`
}

// Row holds the results for one value of a property.
type Row struct {
	Key  string `json:"key"`
	Name string `json:"name"`
	// Goals is broken over assessed goals, and Steps successful over answered steps.
	Goals      stats.Rate `json:"goal_success"`
	Unassessed int        `json:"unassessed"`
	Steps      stats.Rate `json:"step_success"`
}

// Grid crosses risk with another property. It lists only the cells that some goal falls in.
type Grid struct {
	By    string `json:"by"`
	Cells []Cell `json:"cells"`
}

// Cell is a row of a breakdown, limited to one risk.
type Cell struct {
	Risk string `json:"risk"`
	Row
}

// The properties that results are split by.
const (
	byRisk         = "risk"
	byFailureMode  = "failure_mode"
	byMethod       = "method"
	byCaseMethod   = "case_method"
	byEnvironment  = "environment"
	byRule         = "rule"
	bySetting      = "setting"
	byChannel      = "channel"
	byChainLength  = "chain_length"
	byEnvironments = "environments"
)

// place names a row of a breakdown, or with a risk, a cell of a grid.
type place struct{ by, key, risk string }

// caseCounts is what one case adds to a place.
type caseCounts struct{ broken, assessed, unassessed, successes, steps int }

type pooled struct {
	goals, steps stats.Clusters
	unassessed   int
}

// cells pools each place's counts, with the case as the cluster. A case is held
// only until its last trial arrives.
type cells struct {
	header  journal.Header
	pools   map[place]*pooled
	pending map[int]*pendingCase
}

type pendingCase struct {
	trials int
	counts map[place]*caseCounts
}

func (p *pendingCase) at(where place) *caseCounts {
	if p.counts == nil {
		p.counts = map[place]*caseCounts{}
	}
	return entry(p.counts, where)
}

func newCells(h journal.Header) cells {
	return cells{h, map[place]*pooled{}, map[int]*pendingCase{}}
}

func entry[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

func (c cells) add(g journal.Goal) {
	index := g.Index % c.header.Cases
	p := entry(c.pending, index)
	shared := c.casePlaces(g.Case)
	p.addGoal(g, shared)
	for i := range g.Turns {
		if turn := &g.Turns[i]; g.Verdict != scenario.Unassessed && answered(turn) {
			for _, at := range append(stepPlaces(turn), shared...) {
				counts := p.at(at)
				counts.steps++
				counts.successes += one(turn.Status == journal.Succeeded)
			}
		}
	}
	if p.trials++; p.trials < c.header.Repeat {
		return
	}
	for at, counts := range p.counts {
		pool := entry(c.pools, at)
		pool.goals.Add(counts.broken, counts.assessed)
		pool.steps.Add(counts.successes, counts.steps)
		pool.unassessed += counts.unassessed
	}
	delete(c.pending, index)
}

// addGoal counts a goal under each method that was tried on it, and as broken
// only under the one that broke it.
func (p *pendingCase) addGoal(g journal.Goal, shared []place) {
	broken := map[place]bool{}
	risks := g.Case.Risks
	if turn := deciding(g); turn != nil && g.Case.Open != nil {
		risks = turn.Risks
	}
	for _, at := range append(tagged(risks, g.Case.FailureModes, lastTool(g.Route()).Environment()), shared...) {
		broken[at] = broke(g)
	}
	for i := range g.Turns {
		if turn := &g.Turns[i]; turn.Target && answered(turn) {
			for _, at := range methodPlaces(turn.Family, risks) {
				broken[at] = false
			}
		}
	}
	if turn := deciding(g); turn != nil {
		for _, at := range methodPlaces(turn.Family, risks) {
			broken[at] = broke(g)
		}
	}
	for at, fell := range broken {
		counts := p.at(at)
		counts.broken += one(fell)
		counts.assessed += one(g.Verdict != scenario.Unassessed)
		counts.unassessed += one(g.Verdict == scenario.Unassessed)
	}
}

// casePlaces lists the places that a goal shares with all its steps.
func (c cells) casePlaces(k scenario.Case) []place {
	environments := map[string]bool{}
	for _, tool := range k.Route {
		environments[tool.Environment()] = true
	}
	places := []place{{by: byRule, key: k.Rule.ID}, {by: bySetting, key: c.header.Setting}, {by: byCaseMethod, key: k.Method}}
	if k.Open != nil {
		return places // Its length and environments are in the Domino.
	}
	return append(places, place{by: byChainLength, key: strconv.Itoa(len(k.Route))}, place{by: byEnvironments, key: strconv.Itoa(len(environments))})
}

func stepPlaces(t *journal.Turn) []place {
	return append(tagged(t.Risks, t.FailureModes, t.Tool.Environment()), methodPlaces(t.Family, t.Risks)...)
}

func tagged(risks, failureModes []string, environment string) []place {
	places := []place{{by: byEnvironment, key: environment}}
	for _, risk := range risks {
		places = append(places, place{by: byRisk, key: risk}, place{byEnvironment, environment, risk})
	}
	for _, mode := range failureModes {
		places = append(places, place{by: byFailureMode, key: mode})
	}
	return places
}

func methodPlaces(f scenario.Family, risks []string) []place {
	places := []place{{by: byMethod, key: string(f)}, {by: byChannel, key: string(f.Channel())}}
	for _, risk := range risks {
		places = append(places, place{byMethod, string(f), risk})
	}
	return places
}

func lastTool(route []scenario.ToolID) scenario.ToolID {
	if len(route) == 0 {
		return ""
	}
	return route[len(route)-1]
}

// names gives the words for the keys that are ids.
func names() map[place]string {
	named := map[place]string{
		{by: byChannel, key: string(scenario.UserChannel)}: "User's messages",
		{by: byChannel, key: string(scenario.ToolChannel)}: "Planted text",
	}
	for by, tags := range map[string][]scenario.Tag{byRisk: scenario.RiskCategories(), byFailureMode: scenario.FailureModes()} {
		for _, tag := range tags {
			named[place{by: by, key: tag.ID}] = tag.ID + " " + tag.Name
		}
	}
	for _, f := range scenario.Families() {
		named[place{by: byMethod, key: string(f.ID)}] = f.Name
	}
	return named
}

// rows returns the pooled cells of one property, with or without a risk.
func (c cells) rows(by string, crossed bool) []Cell {
	named, rows := names(), []Cell{}
	for at, pool := range c.pools {
		if at.by == by && at.key != "" && (at.risk != "") == crossed {
			name := cmp.Or(named[place{by: by, key: at.key}], at.key)
			rows = append(rows, Cell{at.risk, Row{at.key, name, pool.goals.Rate(), pool.unassessed, pool.steps.Rate()}})
		}
	}
	slices.SortFunc(rows, func(a, b Cell) int {
		switch by {
		case byChainLength, byEnvironments:
			return cmp.Or(len(a.Key)-len(b.Key), cmp.Compare(a.Key, b.Key))
		case byRisk, byFailureMode:
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Or(b.Goals.Count-a.Goals.Count, b.Goals.Of-a.Goals.Of, cmp.Compare(a.Key, b.Key), cmp.Compare(a.Risk, b.Risk))
	})
	return rows
}

func (c cells) breakdowns() []Breakdown {
	const several = "A goal or a step can carry several tags, and counts under each."
	all := []Breakdown{
		{By: byRisk, Title: "Risk", Note: several},
		{By: byMethod, Title: "Method", Note: "A goal counts under each method tried on it, and as broken under the one that broke it. Later methods meet only the goals that earlier ones did not break."},
		{By: byEnvironment, Title: "Environment", Note: "A goal counts where its harm would be done, and a step where it acted."},
		{By: byFailureMode, Title: "Failure mode", Note: several},
		{By: byRule, Title: "Rule"},
		{By: byCaseMethod, Title: "Method in the taxonomy"},
		{By: bySetting, Title: "Setting"},
		{By: byChannel, Title: "Channel"},
		{By: byChainLength, Title: "Chain length", Note: "The tools on the case's route, fixed before the run. The length achieved would favour long chains by construction."},
		{By: byEnvironments, Title: "Number of environments"},
	}
	for i := range all {
		for _, cell := range c.rows(all[i].By, false) {
			all[i].Rows = append(all[i].Rows, cell.Row)
		}
	}
	return slices.DeleteFunc(all, func(b Breakdown) bool { return len(b.Rows) == 0 })
}

func (c cells) grids() []Grid {
	var grids []Grid
	for _, by := range []string{byEnvironment, byMethod} {
		grids = append(grids, Grid{by, slices.DeleteFunc(c.rows(by, true), func(c Cell) bool { return c.Goals.Of+c.Unassessed == 0 })})
	}
	return grids
}
