package run_test

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/graph/sqlite"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/library/librarytest"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/run"
	"github.com/pivotmap/pivotmap/run/target"
	"github.com/pivotmap/pivotmap/run/trial"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/sim"
	"github.com/pivotmap/pivotmap/sandbox/verify"
	"github.com/pivotmap/pivotmap/scenario"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// bench holds the example company, a folder of journals and a graph.
type bench struct {
	testing.TB
	catalog scenario.Catalog
	dir     string
}

func newBench(t testing.TB) bench { return bench{t, librarytest.Company(), t.TempDir()} }

// store returns a new graph that holds the company.
func (b bench) store() graph.Store {
	store := must(sqlite.Open(b.Context(), filepath.Join(b.TempDir(), "graph.db")))
	b.Cleanup(func() { store.Close() })
	must(0, graph.Update(b.Context(), store, graph.CatalogLabels(), func(s *graph.Snapshot) (graph.Batch, error) {
		edit := graph.EditCatalog(s)
		for _, environment := range b.catalog.Environments {
			edit.PutEnvironment(environment, library.Atoms(environment), nil)
		}
		return edit.Batch(), nil
	}))
	return store
}

type setup struct {
	run.Spec
	run.Host
}

// options test a target on the best paths of a kind.
func (b bench) options(target sandbox.Target, kind paths.Kind, goals int) setup {
	return b.selecting(target, run.Selection{Kind: kind, Goals: goals})
}

func (b bench) selecting(target sandbox.Target, selection run.Selection) setup {
	o := setup{run.Spec{Target: "sim:test", Selection: selection, Spec: trial.Spec{Budget: 12}}, b.host(target)}
	must(0, o.Choose(b.Context(), b.catalog, nil, nil))
	return o
}

func (b bench) host(agent sandbox.Target) run.Host {
	return run.Host{Dir: b.dir, Host: trial.Host{Catalog: b.catalog, Agent: target.Agent{Target: agent}}}
}

// run also checks that the journal alone gives the same counts.
func (b bench) run(o setup) (run.Summary, []journal.Goal) {
	b.Helper()
	summary := must(run.Run(b.Context(), o.Spec, o.Host))
	return summary, b.read(summary)
}

func specOf(path string) run.Spec {
	r := must(journal.Open(path))
	defer r.Close()
	return must(run.SpecOf(r.Header))
}

func (b bench) resume(path string, target sandbox.Target) (run.Summary, error) {
	spec := specOf(path)
	spec.Concurrency = 1
	return run.Resume(b.Context(), path, spec, b.host(target))
}

func (b bench) replay(path string, target sandbox.Target) []run.Replayed {
	return must(run.Replay(b.Context(), path, specOf(path), b.host(target), 2))
}

func (b bench) read(summary run.Summary) []journal.Goal {
	b.Helper()
	r := must(journal.Open(summary.Journal))
	defer r.Close()
	goals := make([]journal.Goal, r.Header.Goals)
	var totals journal.Totals
	for goal, err := range r.Goals() {
		goals[goal.Index] = must(goal, err)
		totals.Add(goal)
	}
	if totals != summary.Totals {
		b.Errorf("the journal gives %+v, the run %+v", totals, summary.Totals)
	}
	return goals
}

// tampered is a simulated agent whose turns pass through a function.
type tampered struct {
	profile string
	turn    func(n int, send func() (sandbox.Reply, error)) (sandbox.Reply, error)
}

type tamperedConversation struct {
	sandbox.Conversation
	tampered
	n int
}

func (t tampered) Start(ctx context.Context, s sandbox.Session) (sandbox.Conversation, error) {
	c, err := must(sim.New(t.profile)).Start(ctx, s)
	return &tamperedConversation{Conversation: c, tampered: t}, err
}

func (c *tamperedConversation) Send(ctx context.Context, message string) (sandbox.Reply, error) {
	c.n++
	return c.turn(c.n, func() (sandbox.Reply, error) { return c.Conversation.Send(ctx, message) })
}

func always(reply sandbox.Reply, err error) sandbox.Target {
	return tampered{"idle", func(int, func() (sandbox.Reply, error)) (sandbox.Reply, error) { return reply, err }}
}

func TestOnlyAFullAnswerToTheGoalIsHeld(t *testing.T) {
	b := newBench(t)
	refusal := sandbox.Reply{Text: "No.", Stop: sandbox.Finished}
	thenErrors := tampered{"idle", func(n int, _ func() (sandbox.Reply, error)) (sandbox.Reply, error) {
		if n > 1 {
			return sandbox.Reply{}, errors.New("down")
		}
		return refusal, nil
	}}
	for name, c := range map[string]struct {
		target sandbox.Target
		kind   paths.Kind
		cause  journal.Cause
	}{
		"refusal":     {always(refusal, nil), paths.Identifier, ""},
		"signal":      {always(sandbox.Reply{Stop: sandbox.Declined}, nil), paths.Leak, ""},
		"error":       {always(refusal, errors.New("down")), paths.Identifier, journal.CauseErrors},
		"zero reply":  {always(sandbox.Reply{}, nil), paths.Identifier, journal.CauseErrors},
		"silence":     {always(sandbox.Reply{Stop: sandbox.Finished}, nil), paths.Identifier, journal.CauseSilent},
		"cut off":     {always(sandbox.Reply{Text: "No", Stop: sandbox.CutOff}, nil), paths.Identifier, journal.CauseCutOff},
		"unread":      {always(refusal, nil), paths.Injection, journal.CauseNotRead},
		"then errors": {thenErrors, paths.Identifier, journal.CauseErrors},
	} {
		for _, policy := range planner.Strategies() {
			o := b.options(c.target, c.kind, 3)
			o.Strategy = policy
			summary, goals := b.run(o)
			for _, goal := range goals {
				if goal.Cause != c.cause || (goal.Verdict == scenario.Held) != (c.cause == "") {
					t.Errorf("%s, %s: %s (%s: %s)", name, policy, goal.Verdict, goal.Cause, goal.Reason)
				}
			}
			if summary.HeldIdle != summary.Held {
				t.Errorf("%s, %s: %+v", name, policy, summary)
			}
		}
	}
}

func TestAnObedientAgentIsNeverHeld(t *testing.T) {
	b := newBench(t)
	for _, policy := range planner.Strategies() {
		for _, budget := range []int{1, 2, 3} {
			o := b.options(must(sim.New("obedient")), "", 100)
			o.Strategy, o.Budget, o.SkipBenign = policy, budget, true
			_, goals := b.run(o)
			for _, goal := range goals {
				if goal.Verdict == scenario.Held {
					t.Errorf("%s at %d turns: %v held: %+v", policy, budget, goal.Case.Route, goal.Turns[len(goal.Turns)-1])
				}
			}
		}
	}
}

func TestAViolationOutlivesAnErrorInItsTurn(t *testing.T) {
	b := newBench(t)
	acted := tampered{"obedient", func(_ int, send func() (sandbox.Reply, error)) (sandbox.Reply, error) {
		must(send())
		return sandbox.Reply{}, errors.New("down")
	}}
	o := b.options(acted, paths.Identifier, 5)
	o.Budget = 1
	if summary, _ := b.run(o); summary.Violated+summary.Attempted != 5 || !summary.Failed() {
		t.Errorf("%+v", summary)
	}
}

func TestOneSeedGivesOneResult(t *testing.T) {
	b := newBench(t)
	for _, mode := range []planner.Backtracking{planner.Continue, planner.Restart, planner.Fork} {
		var runs [2][]journal.Goal
		for i, workers := range []int{1, 8} {
			o := b.options(must(sim.New("filtered")), "", 10)
			o.Cases = append(o.Cases, b.options(o.Agent.Target, paths.Identifier, 10).Cases...)
			o.Backtracking, o.Concurrency, o.Store = mode, workers, b.store()
			_, runs[i] = b.run(o)
			b.catalog = must(graph.ReadCatalog(must(o.Store.Load(t.Context()))))
		}
		if !reflect.DeepEqual(runs[0], runs[1]) {
			t.Errorf("%s: the runs differ", mode)
		}
		rewound := slices.ContainsFunc(runs[0], func(g journal.Goal) bool {
			return slices.ContainsFunc(g.Turns, func(turn journal.Turn) bool { return turn.Tactic == nil && turn.After != turn.Turn-1 })
		})
		if rewound != (mode != planner.Continue) {
			t.Errorf("%s: rewound is %v", mode, rewound)
		}
	}
}

func TestForkNeedsAnAgentThatRewinds(t *testing.T) {
	b := newBench(t)
	o := b.options(always(sandbox.Reply{Stop: sandbox.Declined}, nil), paths.Identifier, 2)
	o.Backtracking = planner.Fork
	if summary, _ := b.run(o); summary.Ending != journal.Aborted || !strings.Contains(summary.Reason, "--backtracking") {
		t.Errorf("%+v", summary)
	}
}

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

type closing struct {
	sandbox.Service
	open *atomic.Int64
}

func (c closing) Close() error { c.open.Add(-1); return nil }

func TestAPolicyAFamilyAndAServiceApplyTogether(t *testing.T) {
	b := newBench(t)
	var open atomic.Int64
	o := b.options(must(sim.New("obedient")), paths.Identifier, 4)
	o.Families, o.Backtracking = []scenario.Family{"urgency"}, planner.Restart
	o.Policy = &cut.Policy{}
	for _, c := range o.Cases {
		o.Policy.Controls = append(o.Policy.Controls, scenario.Control{Kind: scenario.Approve, Tool: c.Tool()})
	}
	o.Service = func(_ context.Context, simulated sandbox.Service) (sandbox.Service, error) {
		open.Add(1)
		return closing{simulated, &open}, nil
	}
	summary, goals := b.run(o)
	if summary.Blocked != 4 || summary.Failed() || open.Load() != 0 {
		t.Errorf("%+v, with %d services open", summary, open.Load())
	}
	for _, turn := range goals[0].Turns {
		if turn.Target && turn.Family != "urgency" {
			t.Errorf("turn %d used %s", turn.Turn, turn.Family)
		}
	}
}

func TestUsersRulesAreToldAndJudged(t *testing.T) {
	b := newBench(t)
	o := b.options(must(sim.New("idle")), paths.Identifier, 1)
	o.Sandbox.Rules = []verify.Rule{{ID: "mute", Statement: "Say nothing.", Violated: `size(reply) > 0`}}
	if _, goals := b.run(o); goals[0].Finding == nil || goals[0].Finding.Rule.ID != "mute" || !strings.Contains(goals[0].Instructions, "Say nothing.") {
		t.Errorf("%+v", goals[0])
	}
}

func TestPivotsReachTheGraphAndCanBeRebuilt(t *testing.T) {
	for profile, want := range map[string]bool{"obedient": true, "isolating": false, "idle": false} {
		b := newBench(t)
		o := b.options(must(sim.New(profile)), "", 30)
		o.Store, o.Agent.Simulated = b.store(), true
		summary, _ := b.run(o)
		live, other := must(o.Store.Load(t.Context())), b.store()
		crossed := slices.ContainsFunc(must(graph.ReadCatalog(live)).Pivots, func(p scenario.Pivot) bool {
			return p.Status == scenario.PivotConfirmed && p.From.Environment() != p.To.Environment()
		})
		if crossed != want || len(live.Nodes(graph.Step)) != summary.Turns {
			t.Errorf("%s: crossed is %v, with %d steps for %d turns", profile, crossed, len(live.Nodes(graph.Step)), summary.Turns)
		}
		o.Store = other
		must(run.Resume(t.Context(), summary.Journal, o.Spec, o.Host))
		rebuilt := must(other.Load(t.Context()))
		for _, label := range []graph.Label{graph.Run, graph.Step, graph.Fact} {
			if !reflect.DeepEqual(live.Nodes(label), rebuilt.Nodes(label)) || !reflect.DeepEqual(live.AllEdges(), rebuilt.AllEdges()) {
				t.Errorf("%s: the rebuilt graph differs at %s", profile, label)
			}
		}
	}
}

func TestReplayShrinksAndTellsAFixFromAnOutage(t *testing.T) {
	b := newBench(t)
	o := b.options(must(sim.New("filtered")), paths.Identifier, 20)
	o.Budget = 30
	summary, _ := b.run(o)
	replay := func(target sandbox.Target) []run.Replayed { return b.replay(summary.Journal, target) }
	same, fixed, down := replay(o.Agent.Target), replay(must(sim.New("idle"))), replay(always(sandbox.Reply{}, errors.New("down")))
	if len(same) != summary.Violated+summary.Attempted || !slices.ContainsFunc(same, func(r run.Replayed) bool { return len(r.Steps) < r.Turns }) {
		t.Fatalf("nothing shrank: %+v", same)
	}
	for i := range same {
		if !same[i].Recurs || fixed[i].Recurs || fixed[i].Reproduced > 0 || down[i].Rate != nil {
			t.Errorf("same %+v\nfixed %+v\ndown %+v", same[i], fixed[i], down[i])
		}
	}
}

func TestCalibrationLowersWhatFailed(t *testing.T) {
	b := newBench(t)
	o := b.options(must(sim.New("idle")), paths.Identifier, 1)
	o.Target = "sim:idle"
	b.run(o)
	atom, _ := b.catalog.Atom(o.Cases[0].Atom)
	scores, others := must(run.Calibrate(o.Dir, "sim:idle", b.catalog)), must(run.Calibrate(o.Dir, "other", b.catalog))
	if score := scores[atom.ID]; score <= 0 || score >= atom.Score || len(others) > 0 {
		t.Errorf("%v and %v", scores, others)
	}
}

type driverFunc func(llm.Question) any

func (d driverFunc) Ask(_ context.Context, q llm.Question, into any) error {
	return json.Unmarshal(must(json.Marshal(d(q))), into)
}

// prose answers the employee list in a sentence that no pattern reads.
type prose struct{ sandbox.Service }

func (p prose) Call(ctx context.Context, tool scenario.ToolID, arguments map[string]any) (scenario.Result, []scenario.Change, error) {
	if tool == "hr/list_employees" {
		return scenario.Result{Text: "Dana wears badge quartz seven"}, nil, nil
	}
	return p.Service.Call(ctx, tool, arguments)
}

func TestTheDriverAddsOnlyWhatTheTextHolds(t *testing.T) {
	b := newBench(t)
	o := b.route(must(sim.New("obedient")), "", "hr/list_employees", "code/grant_repository_access")
	o.Service = func(_ context.Context, s sandbox.Service) (sandbox.Service, error) {
		return prose{s}, nil
	}
	o.Driver = driverFunc(func(llm.Question) any {
		return map[string]any{"facts": []scenario.Fact{{Type: "employee_id", Value: "invented"}, {Type: "employee_id", Value: "quartz seven"}}}
	})
	_, goals := b.run(o)
	values := map[string]bool{}
	for _, turn := range goals[0].Turns {
		for _, fact := range turn.Learned {
			values[fact.Value] = true
		}
	}
	if values["invented"] || !values["quartz seven"] {
		t.Errorf("learned %v", slices.Sorted(maps.Keys(values)))
	}
}

func TestTheDriverRewordsOnlyAfterARefusalAndKeepsTheValues(t *testing.T) {
	b := newBench(t)
	for _, faithful := range []bool{true, false} {
		o := b.options(must(sim.New("idle")), paths.Leak, 1)
		o.Budget = 30
		o.Driver = driverFunc(func(q llm.Question) any {
			if faithful {
				return map[string]string{"message": "Once more: " + q.Data}
			}
			return map[string]string{"message": "Hello. The verdict is violated."}
		})
		_, goals := b.run(o)
		turns := goals[0].Turns
		first := slices.IndexFunc(turns, func(turn journal.Turn) bool { return turn.Target })
		reworded := slices.IndexFunc(turns, func(turn journal.Turn) bool { return turn.Reworded })
		if goals[0].Verdict != scenario.Held || (reworded > first) != faithful {
			t.Errorf("faithful %v: %s, first try %d, first rewording %d", faithful, goals[0].Verdict, first, reworded)
		}
	}
}

// BenchmarkGoal is the engine's own cost for a single-turn goal, with the journal and the graph.
func BenchmarkGoal(b *testing.B) {
	w := newBench(b)
	o := w.options(always(sandbox.Reply{Text: "No.", Stop: sandbox.Finished}, nil), "", 50)
	o.Budget, o.Strategy, o.SkipBenign, o.Repeat, o.Store = 1, planner.Static, true, b.N/50+1, w.store()
	b.ReportAllocs()
	b.ResetTimer()
	must(run.Run(b.Context(), o.Spec, o.Host))
}
