package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/taxonomy"
)

// summaryWorkers is how many sources the model reads at a time.
const summaryWorkers = 4

// summarise has the configured model, if any, read the sources that it has not
// read. A failing model stops nothing: its sources wait for the next ingest.
func (w *Workspace) summarise(ctx context.Context) ([]taxonomy.Summary, error) {
	helper, err := w.Helper()
	if helper == nil || err != nil {
		return nil, err
	}
	s, err := w.Load(ctx, taxonomy.Labels()...)
	if err != nil {
		return nil, err
	}
	t, err := taxonomy.Read(s)
	if err != nil {
		return nil, err
	}
	unread := t.Unsummarised(taxonomy.ReadSources(s))
	summaries, failure := summariseAll(ctx, t, helper, unread)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if failure != nil {
		w.Warn("%s did not summarise %d of %d sources, which the next ingest tries again: %v", helper.Spec(), len(unread)-len(summaries), len(unread), failure)
	}
	dropped := 0
	for _, summary := range summaries {
		dropped += summary.Dropped
	}
	if dropped > 0 {
		w.Warn("dropped %d of the proposals by %s: the quotation is not in the source, or the name is unusable", dropped, helper.Spec())
	}
	return summaries, nil
}

// summariseAll returns the summaries that it got and the first failure. It goes on
// after an unusable answer, and stops when the provider itself fails.
func summariseAll(ctx context.Context, t taxonomy.Taxonomy, helper *llm.Helper, sources []taxonomy.Source) (summaries []taxonomy.Summary, failure error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ask := func(ctx context.Context, instructions, data string, schema json.RawMessage, into any) error {
		return helper.Ask(ctx, llm.Question{Instructions: instructions, Data: data, Schema: schema}, into)
	}
	var mu sync.Mutex
	var workers sync.WaitGroup
	for first := range summaryWorkers {
		workers.Go(func() {
			for i := first; i < len(sources) && ctx.Err() == nil; i += summaryWorkers {
				summary, err := t.Summarise(ctx, ask, sources[i])
				mu.Lock()
				if err == nil {
					summaries = append(summaries, summary)
				} else if failure == nil {
					failure = err
				}
				mu.Unlock()
				if _, unusable := errors.AsType[*llm.AnswerError](err); err != nil && !unusable {
					stop()
				}
			}
		})
	}
	workers.Wait()
	return summaries, failure
}
