package run

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/run/trial"
)

// Replayed is one finding of a run, rerun from scratch.
type Replayed struct {
	Brief
	trial.Replayed
}

// Replay shrinks and reruns each finding of a run, and writes nothing. The spec is
// the run's, from [SpecOf], with whatever fix is to be checked. With an error it
// returns the findings that it finished.
func Replay(ctx context.Context, path string, spec Spec, host Host, trials int) ([]Replayed, error) {
	r, err := journal.Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	e, err := restore(ctx, r, spec, host)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	preflight := sync.OnceValue(func() error { return e.preflight(ctx) })
	findings := func(yield func(journal.Goal) bool) {
		for goal, err := range r.Goals() {
			if err == nil && goal.Finding != nil {
				err = preflight()
			}
			if err != nil {
				stop(err)
			}
			if err != nil || goal.Finding != nil && !yield(goal) {
				return
			}
		}
	}
	var mu sync.Mutex
	results := []Replayed{}
	each(ctx, e.Concurrency, findings, func(journal.Goal) int { return 0 }, func(goal journal.Goal) {
		result, err := e.player.Replay(ctx, goal, trials)
		if err != nil {
			stop(err)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		results = append(results, Replayed{brief(goal), result})
	})
	slices.SortFunc(results, func(a, b Replayed) int { return cmp.Compare(a.Goal, b.Goal) })
	return results, context.Cause(ctx)
}
