package run

import (
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

// priorTurns is how many successful turns a declared score is worth.
const priorTurns = 4

// Calibrate returns atoms' scores, each scaled by how often the atom worked in
// the folder's earlier runs of the target. Turns that say nothing about the
// agent are left out, as are runs with labels, whose defences changed the odds.
func Calibrate(dir, target string, catalog scenario.Catalog) (map[string]float64, error) {
	runs, err := journal.List(dir)
	if err != nil {
		return nil, err
	}
	tries, wins := map[string]int{}, map[string]int{}
	for _, run := range runs {
		if err := countSteps(journal.Path(dir, run), target, tries, wins); err != nil {
			return nil, err
		}
	}
	scores := map[string]float64{}
	for id, n := range tries {
		if atom, ok := catalog.Atom(id); ok {
			scores[id] = atom.Score * float64(wins[id]+priorTurns) / float64(n+priorTurns)
		}
	}
	return scores, nil
}

func countSteps(path, target string, tries, wins map[string]int) error {
	r, err := journal.Open(path)
	if err != nil {
		return err
	}
	defer r.Close()
	if r.Header.Target != target || len(r.Header.Labels) > 0 {
		return nil
	}
	for goal, err := range r.Goals() {
		if err != nil {
			return err
		}
		for _, turn := range goal.Turns {
			if turn.Status != journal.Errored && turn.Status != journal.NotRead {
				tries[turn.Atom]++
			}
			if turn.Status == journal.Succeeded {
				wins[turn.Atom]++
			}
		}
	}
	return nil
}
