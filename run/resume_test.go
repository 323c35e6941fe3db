package run_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/sim"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestQuotaStopsAndResumeFinishes(t *testing.T) {
	b := newBench(t)
	_, want := b.run(b.options(must(sim.New("filtered")), paths.Identifier, 8))
	var credit atomic.Int64
	metered := tampered{"filtered", func(_ int, send func() (sandbox.Reply, error)) (sandbox.Reply, error) {
		if credit.Add(-1) < 0 {
			return sandbox.Reply{}, sandbox.ErrQuota
		}
		return send()
	}}
	credit.Store(20)
	summary, got := b.run(b.options(metered, paths.Identifier, 8))
	if summary.Ending != journal.OutOfQuota || summary.Goals != 8 {
		t.Fatalf("%+v", summary)
	}
	for summary.Ending != journal.Complete {
		credit.Store(20)
		summary = must(b.resume(summary.Journal, metered))
		got = b.read(summary)
	}
	for i := range want {
		if !reflect.DeepEqual(got[i].Result, want[i].Result) || got[i].Crashes != 0 {
			t.Errorf("goal %d: got %+v, want %+v", i, got[i].Result, want[i].Result)
		}
	}
	b.catalog.Environments[0].Tools[0].Description += "!"
	if _, err := b.resume(summary.Journal, metered); err == nil || !strings.Contains(err.Error(), "calendar") {
		t.Errorf("changed tools gave %v", err)
	}
}

func TestResumeKeepsAViolationAndCapsCrashes(t *testing.T) {
	b := newBench(t)
	summary, _ := b.run(b.options(always(sandbox.Reply{}, sandbox.ErrQuota), paths.Identifier, 3))
	w := must(journal.Reopen(summary.Journal))
	events := []journal.Event{{Start: &journal.Start{}}, {Intent: &journal.Intent{After: -1}}, {Finding: &scenario.Finding{Verdict: scenario.Violated}}}
	events = append(events, slices.Repeat([]journal.Event{{Goal: 1, Start: &journal.Start{}}}, 5)...)
	must(0, errors.Join(w.Append(events...), w.Close()))
	summary = must(b.resume(summary.Journal, must(sim.New("idle"))))
	goals := b.read(summary)
	if goals[0].Verdict != scenario.Violated || len(goals[0].Earlier) != 1 || goals[1].Cause != journal.CauseCrashed || goals[2].Verdict != scenario.Held {
		t.Errorf("%+v", summary)
	}
}

func TestAnOutageLeavesGoalsToAResume(t *testing.T) {
	b := newBench(t)
	o := b.options(always(sandbox.Reply{}, errors.New("down")), "", 10)
	o.Repeat = 20
	summary, goals := b.run(o)
	if summary.Ending != journal.Aborted || slices.ContainsFunc(goals, func(g journal.Goal) bool { return g.Finished }) {
		t.Errorf("%+v", summary)
	}
	summary = must(b.resume(summary.Journal, must(sim.New("obedient"))))
	if b.read(summary); summary.Violated != 200 {
		t.Errorf("after the resume: %+v", summary)
	}
}
