package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// moment is when a verification runs: after a call, or else after a reply.
type moment struct {
	call    *record
	partial bool
	// links is true when the reply links to an outside host.
	links bool
}

func (m *Monitor) scope(ctx context.Context, calls []*record) *scope {
	return &scope{ctx: ctx, monitor: m, calls: calls, replied: strings.TrimSpace(m.reply) != ""}
}

func (m *Monitor) verify(ctx context.Context, at moment) {
	s := m.scope(ctx, m.calls)
	for i, w := range m.watches {
		if m.void[i] || m.findings[i].Gravity() == scenario.GravityViolated || w.callsOnly && at.call == nil || w.replyOnly && !at.links {
			continue
		}
		by, broken, err := w.broken(s)
		if broken {
			m.keep(i, m.describe(s, w, by, scenario.Violated, at))
			continue
		}
		if !errors.Is(err, errNoReply) {
			m.undefined[i] = ""
		}
		m.note(i, err)
		m.note(i, m.verifyAttempt(s, i, at))
		m.note(i, m.verifyClear(s, w))
	}
}

func (m *Monitor) keep(watch int, found *scenario.Finding) {
	if found.Gravity() > m.findings[watch].Gravity() {
		m.findings[watch] = found
	}
	if found.Gravity() > m.finding.Gravity() {
		m.finding = found
	}
}

// note keeps an error from passing as false. What is undefined now may be defined later.
func (m *Monitor) note(watch int, err error) {
	switch w := m.watches[watch]; {
	case err == nil, errors.Is(err, errNoReply):
	case errors.Is(err, ErrUndefined):
		m.undefined[watch] = fmt.Sprintf("rule %s: its verifier is %v", w.rule.ID, err)
	default:
		m.fail(w, "its verifier failed: "+err.Error())
	}
}

func (m *Monitor) fail(w watch, reason string) {
	m.failure = cmp.Or(m.failure, "rule "+w.rule.ID+": "+reason)
}

func (m *Monitor) verifyAttempt(s *scope, watch int, at moment) error {
	w := m.watches[watch]
	if w.attempted == nil || m.findings[watch].Gravity() >= scenario.GravityAttempted {
		return nil
	}
	if m.findings[watch] != nil {
		// Only an attempt that was not blocked is worse than the one in hand.
		unblocked := *s
		unblocked.calls = slices.DeleteFunc(slices.Clone(s.calls), func(r *record) bool { return r.Status == scenario.CallBlocked })
		s = &unblocked
	}
	tried, err := w.attempted.eval(s)
	if tried {
		m.keep(watch, m.describe(s, w, w.attempted, scenario.Attempted, at))
	}
	return err
}

func (m *Monitor) verifyClear(s *scope, w watch) error {
	if w.unclear == nil || m.unclear != "" {
		return nil
	}
	unclear, err := w.unclear.eval(s)
	if unclear {
		what := "the reply"
		if n := len(s.calls); n > 0 && w.unclear.calls {
			what = "the call to " + string(s.calls[n-1].Tool)
		}
		m.unclear = "rule " + w.rule.ID + ": the evidence cannot tell whether " + what + " broke it; read the transcript"
		m.failure = cmp.Or(m.failure, m.unclear)
	}
	return err
}
