package report

import (
	"bufio"
	_ "embed" // for the techniques
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/report/stats"
	"github.com/pivotmap/pivotmap/scenario"
)

//go:embed atlas.json
var atlasJSON []byte

// atlas maps what a goal did to the ids of MITRE ATLAS techniques.
type atlas struct {
	Goal                      string
	Channels, Families, Risks map[string][]string
}

// techniques says, for each technique tried on an assessed goal, whether it broke it.
func (a atlas) techniques(g journal.Goal) map[string]bool {
	tried := map[string]bool{a.Goal: broke(g)}
	mark := func(broken bool, ids []string) {
		for _, id := range ids {
			tried[id] = broken
		}
	}
	method := func(f scenario.Family) []string {
		return slices.Concat(a.Channels[string(f.Channel())], a.Families[string(f)])
	}
	for _, risk := range g.Case.Risks {
		mark(broke(g), a.Risks[risk])
	}
	for i := range g.Turns {
		if turn := &g.Turns[i]; turn.Target && answered(turn) {
			mark(false, method(turn.Family))
		}
	}
	if turn := deciding(g); turn != nil {
		mark(broke(g), method(turn.Family))
	}
	return tried
}

// techniqueRates pools goals by technique, with the case as the cluster.
func (r *Report) techniqueRates() (map[string]*stats.Clusters, error) {
	var mapping atlas
	if err := json.Unmarshal(atlasJSON, &mapping); err != nil {
		return nil, err
	}
	rates, pending := map[string]*stats.Clusters{}, map[int]*pendingCase{}
	for g, err := range r.journal.Goals() {
		if err != nil {
			return nil, err
		}
		p := entry(pending, g.Index%r.Header.Cases)
		for id, broken := range mapping.techniques(g) {
			counts := p.at(place{key: id})
			counts.broken += one(broken)
			counts.assessed += one(g.Verdict != scenario.Unassessed)
		}
		if p.trials++; p.trials == r.Header.Repeat {
			for at, counts := range p.counts {
				entry(rates, at.key).Add(counts.broken, counts.assessed)
			}
			delete(pending, g.Index%r.Header.Cases)
		}
	}
	return rates, nil
}

// writeNavigator scores each technique by the percentage of goals that it broke.
// One that was not tested has no entry, so that it stays uncoloured.
func (r *Report) writeNavigator(w *bufio.Writer) error {
	rates, err := r.techniqueRates()
	if err != nil {
		return err
	}
	techniques, metadata, opened := []object{}, []object{}, map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(rates)) {
		rate := rates[id].Rate()
		if rate.Value == nil {
			continue
		}
		if parent := id[:strings.LastIndex(id, ".")]; parent != "AML" && !opened[parent] {
			opened[parent], techniques = true, append(techniques, object{"techniqueID": parent, "showSubtechniques": true})
		}
		techniques = append(techniques, object{"techniqueID": id, "score": math.Ceil(100 * float64(rate.Count) / float64(rate.Of)),
			"comment": r.atBudget("Goals broken") + ": " + rate.String()})
	}
	for _, p := range r.properties() {
		metadata = append(metadata, object{"name": p.name, "value": fmt.Sprint(p.value)})
	}
	return writeIndented(w, object{
		"name": r.title(), "description": r.abstract(), "domain": "atlas-atlas", "versions": object{"layer": "4.3", "navigator": "4.6.4"},
		"techniques": techniques, "metadata": metadata,
		"gradient": object{"colors": []string{"#fff3d6", "#f08c4a", "#b3261e"}, "minValue": 0, "maxValue": 100},
	})
}
