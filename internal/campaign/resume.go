package campaign

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

// A goal in play at suspectCrashes crashes is played alone, and at maxCrashes given up.
const (
	suspectCrashes = 2
	maxCrashes     = 5
)

// Resume finishes the run in a journal, and asks no finished goal again. What
// the header pins replaces the same options; the caller supplies the rest, as
// they were. A run whose tools, atoms or verifier have changed is refused.
func Resume(ctx context.Context, catalog scenario.Catalog, path string, options Options) (Summary, error) {
	w, err := journal.Reopen(path)
	if err != nil {
		return Summary{}, err
	}
	defer w.Close()
	r, err := journal.Open(path)
	if err != nil {
		return Summary{}, err
	}
	defer r.Close()
	if err := unchanged(r.Header, catalog); err != nil {
		return Summary{}, fmt.Errorf("run %s cannot go on: %w; start a new run", r.Header.Run, err)
	}
	e, err := restore(ctx, catalog, r, options)
	if err != nil {
		return Summary{}, err
	}
	e.journal = w
	s := e.newSession(r.Header)
	for goal, err := range r.Goals() {
		if err == nil {
			err = s.takeOver(ctx, goal)
		}
		if err != nil {
			return Summary{}, err
		}
	}
	e.turns.Store(int64(s.summary.Turns))
	e.tokens.Store(int64(s.summary.InputTokens + s.summary.OutputTokens))
	return s.run(ctx)
}

// takeOver counts a goal of the journal, or keeps it for another try.
func (s *session) takeOver(ctx context.Context, goal journal.Goal) error {
	switch {
	case goal.Finished:
	case goal.Crashes >= maxCrashes:
		goal.Finished, goal.Cause = true, journal.CauseCrashed
		goal.Reason = fmt.Sprintf("the process died in %d tries at this goal", goal.Crashes)
		decide(&goal.Result)
		if err := s.append(journal.Event{Goal: goal.Index, Result: &goal.Result}); err != nil {
			return err
		}
	default:
		if goal.Tries > 0 {
			s.begun[goal.Index] = goal
		}
		return nil
	}
	s.count(ctx, goal)
	return nil
}

func unchanged(h journal.Header, catalog scenario.Catalog) error {
	switch changed := h.Changed(catalog); {
	case len(changed) > 5:
		return fmt.Errorf("the tools of %s and %d more environments have changed since it began", strings.Join(changed[:3], ", "), len(changed)-3)
	case len(changed) > 0:
		return fmt.Errorf("the tools of %s have changed since it began", strings.Join(changed, ", "))
	case h.Library != journal.HashAtoms(catalog.Atoms):
		return errors.New("the atoms have changed since it began")
	case h.Verifier != verifierVersion():
		return fmt.Errorf("it was judged by verifier %s, and this release has %s", h.Verifier, verifierVersion())
	default:
		return nil
	}
}

// restore returns the engine of a journalled run.
func restore(ctx context.Context, catalog scenario.Catalog, r *journal.Reader, o Options) (*engine, error) {
	h := r.Header
	o.Seed, o.Budget, o.Repeat, o.SkipBenign, o.SystemPrompt, o.Families = h.Seed, h.Budget, h.Repeat, !h.Benign, h.SystemPrompt, h.Families
	o.Setting, o.Policy, o.Backtracking = planner.Setting(h.Setting), planner.Policy(h.Policy), planner.Backtracking(h.Backtracking)
	o.Constants, o.Cases = &planner.Config{}, nil
	if err := json.Unmarshal(h.Constants, o.Constants); err != nil {
		return nil, fmt.Errorf("run %s: constants: %w", h.Run, err)
	}
	o.Sandbox = Sandbox{}
	if err := json.Unmarshal(h.Settings[sandboxKey], &o.Sandbox); err != nil {
		return nil, fmt.Errorf("run %s: rules and world: %w", h.Run, err)
	}
	var subjects []journal.Subject
	for event, err := range r.Events() {
		if err != nil {
			return nil, err
		}
		if event.Subject == nil {
			break
		}
		subjects = append(subjects, *event.Subject)
	}
	if len(subjects) != h.Cases {
		return nil, fmt.Errorf("run %s: the journal holds %d of its %d cases", h.Run, len(subjects), h.Cases)
	}
	return engineFor(ctx, catalog, o, subjects)
}
