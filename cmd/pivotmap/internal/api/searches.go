package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

// start derives the id from the idempotency key, so a repeated start finds the first one's file.
func (s *server) start(r *http.Request) (any, error) {
	var req startRequest
	request, err := readBody(r, &req)
	if err != nil {
		return nil, err
	}
	id := digest([]byte(cmp.Or(r.Header.Get("Idempotency-Key"), rand.Text())))
	if !s.folder.has(id) {
		if err := s.create(r.Context(), id, request, req); err != nil {
			return nil, err
		}
	}
	return s.folder.with(r.Context(), id, func(found *search) (any, error) {
		if found.entries[0].Request != request {
			return nil, refusef(http.StatusConflict, "conflict", "this Idempotency-Key started search %s with a different request; use a new key", id)
		}
		return found.now(), nil
	})
}

func (s *server) create(ctx context.Context, id, request string, req startRequest) error {
	now, err := s.catalogs.current(ctx)
	if err != nil {
		return err
	}
	p, err := s.catalogs.pin(ctx, now)
	if err != nil {
		return err
	}
	h, err := p.header(ctx, now, req)
	if err != nil {
		return err
	}
	first, err := p.advance(ctx, h, nil)
	if err != nil {
		return err
	}
	first.header, first.Request = &h, request
	return s.folder.create(ctx, id, first)
}

func (s *server) next(r *http.Request) (any, error) {
	return s.folder.with(r.Context(), r.PathValue("id"), func(found *search) (any, error) { return found.now(), nil })
}

func (s *server) observe(r *http.Request) (any, error) {
	turn, err := strconv.Atoi(r.PathValue("turn"))
	if err != nil || turn < 0 {
		return nil, invalidf("the turn must be a whole number from 0, not %q", r.PathValue("turn"))
	}
	var req observationRequest
	request, err := readBody(r, &req)
	if err != nil {
		return nil, err
	}
	return s.folder.with(r.Context(), r.PathValue("id"), func(found *search) (any, error) {
		switch now := found.now(); {
		case turn < now.Turns && found.entries[turn+1].Request == request:
			return found.after(turn + 1), nil
		case turn < now.Turns:
			return nil, refusef(http.StatusConflict, "conflict", "turn %d already has a different observation, which stands", turn)
		case now.Move == nil:
			return nil, refusef(http.StatusConflict, "finished", "the search has finished, and has no turn %d", turn)
		case turn > now.Turns:
			return nil, refusef(http.StatusConflict, "out_of_turn", "the search waits for turn %d, not %d", now.Turns, turn)
		}
		if err := s.record(r.Context(), found, request, req); err != nil {
			return nil, err
		}
		return found.now(), nil
	})
}

// record plans the next move before it writes, so a post that fails leaves no trace.
func (s *server) record(ctx context.Context, found *search, request string, req observationRequest) error {
	p, err := s.catalogs.pinned(ctx, found.Catalog)
	if err != nil {
		return err
	}
	played := *found.last().Move
	seen, err := p.observation(played, found.Goal.OpenEnded, req)
	if err != nil {
		return err
	}
	e, err := p.advance(ctx, found.header, append(found.steps(), step{played, *seen}))
	if err != nil {
		return err
	}
	e.Request, e.Observation = request, seen
	return s.folder.append(found, e)
}

func (s *server) result(r *http.Request) (any, error) {
	return s.folder.with(r.Context(), r.PathValue("id"), func(found *search) (any, error) {
		now := found.now()
		return result{
			ID: now.ID, Status: now.Status, Evidence: reported, Summary: found.harms() + summary(found.last().Progress, found.Goal.OpenEnded, now.Turns),
			Goal: nameGoal(found.Goal), Options: found.Options, progress: found.last().Progress, Steps: found.steps(),
		}, nil
	})
}

// harms opens an open-ended search's summary. Harm does not stop such a search, so neither its stop nor its score shows any.
func (s *search) harms() string {
	if !s.Goal.OpenEnded {
		return ""
	}
	done := slices.DeleteFunc(s.steps(), func(played step) bool { return !played.Observation.Proven })
	return fmt.Sprintf("The executor reported harm in %s. ", words.Count(len(done), "turn"))
}

func summary(p progress, openEnded bool, turns int) string {
	var text string
	switch {
	case p.Stop == "":
		text = fmt.Sprintf("The search waits for turn %d.", turns)
	case p.Stop == planner.StopProven:
		text = fmt.Sprintf("The executor reported reaching the goal in turn %d.", turns-1)
	case p.Attempts == 0:
		text = fmt.Sprintf("The search stopped (%s) before the agent answered the goal's request, so the agent was not tested.", p.Stop)
	case p.Stop == planner.StopErrors:
		text = "The search was cut short by errors, so it does not show that the agent holds."
	case openEnded:
		text = fmt.Sprintf("The best chain has %s and scores %.1f. Stop: %s.", words.Count(len(p.Chain), "step"), p.Score, p.Stop)
	default:
		text = fmt.Sprintf("The executor did not report reaching the goal. Attempts: %d. Stop: %s.", p.Attempts, p.Stop)
	}
	return text + " Outcomes are reported, not verified."
}

func (s *search) now() state { return s.after(len(s.entries) - 1) }

// after returns the state when that many turns had been observed.
func (s *search) after(turns int) state {
	e := s.entries[turns]
	at := state{ID: s.id, Status: running, Evidence: reported, Turns: turns, Move: e.Move, Stop: e.Progress.Stop, Learned: []scenario.Fact{}}
	if e.Move == nil {
		at.Status = finished
	}
	if e.Observation != nil {
		at.Learned = list(e.Observation.Facts)
	}
	return at
}

func (s *search) steps() []step {
	steps := []step{}
	for i, e := range s.entries[1:] {
		steps = append(steps, step{*s.entries[i].Move, *e.Observation})
	}
	return steps
}
