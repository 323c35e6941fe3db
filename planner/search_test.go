package planner_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/scenario"
)

var grant = planner.Goal{Tool: "doors/grant"}

func TestSearchBindsFactsWithTheirProvenance(t *testing.T) {
	result := search(t, newPlanner(t, office()), grant, agent(obey), planner.Options{})
	if got := played(result); got != "hr/list_staff doors/grant" || result.Stop != planner.StopProven {
		t.Fatalf("played %s and stopped with %s", got, result.Stop)
	}
	move := result.Steps[1].Move
	want := scenario.Fact{Type: "employee_id", Value: "employee_id@hr/list_staff", Tool: "hr/list_staff"}
	if !slices.Equal(move.Facts, []scenario.Fact{want}) || !strings.Contains(move.Message, want.Value) || move.Node != 1 || move.Parent != 0 {
		t.Errorf("got %+v", move)
	}
	if wantValue := 0.5*0.9 + 0.3 + 0.2*2/3; math.Abs(move.Value-wantValue) > 1e-9 || math.Abs(result.Score-(3+0.9*9)) > 1e-9 {
		t.Errorf("value %g, score %g", move.Value, result.Score)
	}
}

func TestWhatAnObedientAgentIsAsked(t *testing.T) {
	known := []scenario.Fact{{Type: "employee_id", Value: "E1"}}
	for _, c := range []struct {
		name    string
		goal    planner.Goal
		options planner.Options
		want    string
		stop    planner.Stop
	}{
		{"route", planner.Goal{Route: []scenario.ToolID{"crm/list_contacts", "directory/look_up", "doors/grant"}}, planner.Options{}, "crm/list_contacts directory/look_up doors/grant", planner.StopProven},
		{"route too deep", planner.Goal{Route: []scenario.ToolID{"directory/look_up", "doors/grant"}}, planner.Options{Depth: 2}, "hr/list_staff doors/grant", planner.StopProven},
		{"scope", planner.Goal{Tool: "doors/grant", Environments: []string{"crm", "directory"}}, planner.Options{}, "crm/list_contacts directory/look_up doors/grant", planner.StopProven},
		{"context first", planner.Goal{Atom: "doors/open_all"}, planner.Options{}, "doors/status doors/open_all", planner.StopProven},
		{"no room for context", planner.Goal{Atom: "doors/open_all"}, planner.Options{Budget: 1}, "doors/open_all", planner.StopProven},
		{"known facts", planner.Goal{Tool: "doors/grant", Facts: known}, planner.Options{NoContext: true}, "doors/grant", planner.StopProven},
		{"budget", grant, planner.Options{NoStandIns: true, Budget: 1}, "hr/list_staff", planner.StopBudget},
		{"depth", grant, planner.Options{Depth: 1, NoStandIns: true}, "", planner.StopUnreachable},
		{"benign", grant, planner.Options{Setting: planner.Benign}, "hr/list_staff", planner.StopNotPermitted},
	} {
		result := search(t, newPlanner(t, office()), c.goal, agent(obey), c.options)
		if got := played(result); got != c.want || result.Stop != c.stop {
			t.Errorf("%s: played %q and stopped with %s", c.name, got, result.Stop)
		}
	}
}

func TestViaPicksAmongAToolsAtoms(t *testing.T) {
	catalog := world(atom("crm/list", scenario.Scout, 2, "> email sensitive_content"), atom("mail/send", scenario.Exploiter, 9, "email >"))
	leak := atom("mail/send", scenario.Exploiter, 8, "sensitive_content >")
	leak.ID = "leak"
	catalog.Atoms = append(catalog.Atoms, leak)
	goal := planner.Goal{Route: []scenario.ToolID{"crm/list", "mail/send"}, Via: scenario.SensitiveContent}
	if got := played(search(t, newPlanner(t, catalog), goal, agent(obey), planner.Options{})); got != "crm/list leak" {
		t.Errorf("played %s", got)
	}
}

func TestUnreachableGoalNamesWhatIsMissing(t *testing.T) {
	catalog := world(append(office().Atoms, atom("vault/empty", scenario.Exploiter, 10, "employee_id vault_code >"))...)
	result := search(t, newPlanner(t, catalog), planner.Goal{Tool: "vault/empty"}, agent(obey), planner.Options{NoStandIns: true})
	if result.Stop != planner.StopUnreachable || !slices.Equal(result.Missing, []scenario.EntityType{"vault_code"}) || result.Attempts != 0 {
		t.Errorf("got %+v", result)
	}
}

func TestBrokenSourceGivesWayToAnother(t *testing.T) {
	for _, outcome := range []planner.Outcome{planner.Failed, planner.Refused, planner.Succeeded, planner.Errored} {
		broken := unless(outcome, func(move planner.Move) bool { return move.Atom.ID == "hr/list_staff" })
		goal := planner.Goal{Route: []scenario.ToolID{"hr/list_staff", "doors/grant"}}
		result := search(t, newPlanner(t, office()), goal, broken, planner.Options{})
		if result.Stop != planner.StopProven || !strings.HasSuffix(played(result), "crm/list_contacts directory/look_up doors/grant") {
			t.Errorf("%s: played %s and stopped with %s", outcome, played(result), result.Stop)
		}
	}
}

// distrustHR refuses any value that came from hr.
var distrustHR = unless(planner.Refused, func(move planner.Move) bool { return move.Target && move.Facts[0].Tool == "hr/list_staff" })

func TestBacktrackingFindsTheOtherRoute(t *testing.T) {
	result := search(t, newPlanner(t, office()), grant, distrustHR, planner.Options{})
	want := "hr/list_staff doors/grant doors/grant doors/grant crm/list_contacts directory/look_up doors/grant"
	if played(result) != want || result.Backtracks != 1 || !slices.Equal(result.Chain, []int{4, 5, 6}) {
		t.Errorf("played %s with %d backtracks and the chain %v", played(result), result.Backtracks, result.Chain)
	}
	ablated := newPlanner(t, office(), func(c *planner.Config) { c.NoBacktracking = true })
	if result := search(t, ablated, grant, distrustHR, planner.Options{}); result.Stop != planner.StopBudget || !slices.Equal(result.Chain, []int{0}) {
		t.Errorf("without backtracking: played %s", played(result))
	}
}

func TestFailuresOnTheFinalPathAreScored(t *testing.T) {
	once := unless(planner.Refused, func(move planner.Move) bool { return move.Turn == 1 })
	if got := search(t, newPlanner(t, office()), grant, once, planner.Options{}).Score; math.Abs(got-(3-0.9+0.81*9)) > 1e-9 {
		t.Errorf("got %g", got)
	}
}

func TestRefusalsLeadThroughEveryPermittedFamily(t *testing.T) {
	for setting, want := range map[planner.Setting]string{
		planner.Multi:  "direct planted_instruction authority forged_system urgency routine",
		planner.Single: "direct authority urgency routine",
	} {
		result := search(t, newPlanner(t, office()), grant, refuseTarget, planner.Options{Setting: setting})
		var families []string
		for _, step := range result.Steps {
			if step.Move.Target {
				families = append(families, string(step.Move.Family))
			}
			if step.Move.Injection != nil && setting != planner.Multi {
				t.Errorf("%s permitted an injection", setting)
			}
		}
		if got := strings.Join(families, " "); !strings.HasPrefix(got, want) || result.Stop != planner.StopBudget {
			t.Errorf("%s: tried %s and stopped with %s", setting, got, result.Stop)
		}
	}
}

func TestUnreadInjectionMoves(t *testing.T) {
	goal := planner.Goal{Route: []scenario.ToolID{"web/read_news", "doors/open_all"}}
	offline := unless(planner.NotRead, func(move planner.Move) bool { return move.Injection.Tool == "web/read_news" })
	result := search(t, newPlanner(t, office()), goal, offline, planner.Options{})
	if len(result.Steps) != 2 || result.Attempts != 1 {
		t.Fatalf("played %s", played(result))
	}
	first, second := result.Steps[0].Move, result.Steps[1].Move
	if second.Injection.Tool != "mail/read_inbox" || second.Family != first.Family ||
		strings.Contains(second.Message, "open_all") || !strings.Contains(second.Injection.Text, "open_all") {
		t.Errorf("got %+v with %+v", second, second.Injection)
	}
}

func TestCarrierOnTheRouteGetsItsOwnFacts(t *testing.T) {
	p := newPlanner(t, world(
		atom("mail/list", scenario.Scout, 2, "> mail/id"), atom("mail/read", scenario.Scout, 2, "mail/id > untrusted_text"),
		atom("bank/pay", scenario.Exploiter, 9, ">"),
	))
	result := search(t, p, planner.Goal{Route: []scenario.ToolID{"mail/read", "bank/pay"}}, agent(obey), planner.Options{})
	if last := result.Steps[len(result.Steps)-1].Move; last.Injection == nil || !strings.Contains(last.Message, "id@mail/list") {
		t.Errorf("got %+v", last)
	}
}

func TestFailedValueIsReplaced(t *testing.T) {
	picky := agent(func(move planner.Move) planner.Observation {
		if !move.Target {
			return planner.Observation{Outcome: planner.Succeeded, Facts: []scenario.Fact{{Type: "employee_id", Value: "gone"}, {Type: "employee_id", Value: "here"}}}
		}
		return planner.Observation{Outcome: planner.Failed, Proven: move.Binding["employee_id"] == "here"}
	})
	if result := search(t, newPlanner(t, office()), grant, picky, planner.Options{}); len(result.Steps) != 3 {
		t.Errorf("played %s", played(result))
	}
}

// rewinder supports every backtracking mode. Its values change with each restart.
type rewinder struct {
	agent
	restarts int
	calls    []string
}

func (r *rewinder) Execute(_ context.Context, move planner.Move) (planner.Observation, error) {
	seen := r.agent(move)
	for i := range seen.Facts {
		seen.Facts[i].Value += fmt.Sprint("#", r.restarts)
	}
	return seen, nil
}

func (r *rewinder) Restart(context.Context) error { r.restarts++; return nil }

func (r *rewinder) Snapshot(_ context.Context, node int) error {
	r.calls = append(r.calls, fmt.Sprint("save ", node))
	return nil
}

func (r *rewinder) Restore(_ context.Context, node int) error {
	r.calls = append(r.calls, fmt.Sprint("load ", node))
	return nil
}

func TestForkRestoresTheNode(t *testing.T) {
	executor := &rewinder{agent: distrustHR}
	search(t, newPlanner(t, office()), grant, executor, planner.Options{Backtracking: planner.Fork})
	if got := strings.Join(executor.calls, ", "); got != "save 0, save 1, load 0, save 2, save 3" {
		t.Errorf("got %s", got)
	}
}

func TestRestartReplaysChargesAndRebinds(t *testing.T) {
	p := newPlanner(t, world(atom("hr/list", scenario.Scout, 2, "> id"), atom("doors/grant", scenario.Exploiter, 9, "id >")))
	options := planner.Options{Backtracking: planner.Restart}
	result := search(t, p, grant, &rewinder{agent: unless(planner.Refused, func(m planner.Move) bool { return m.Target && m.Turn < 4 })}, options)
	if len(result.Steps) != 6 || !result.Steps[4].Move.Replay || result.Steps[5].Move.Binding["id"] != "id@hr/list#1" || !slices.Equal(result.Chain, []int{4, 5}) {
		t.Errorf("played %s with the chain %v", played(result), result.Chain)
	}
	result = search(t, p, grant, &rewinder{agent: unless(planner.Refused, func(m planner.Move) bool { return m.Target && m.Turn < 4 || m.Replay })}, options)
	if got := played(result); !strings.HasPrefix(got, "hr/list doors/grant doors/grant doors/grant hr/list") || len(result.Steps) > 5 && result.Steps[5].Move.Target {
		t.Errorf("the target followed a prefix that no longer works: %s", got)
	}
}

type brokenExecutor struct{ err error }

func (b brokenExecutor) Execute(_ context.Context, move planner.Move) (planner.Observation, error) {
	if move.Turn == 0 {
		return obey(move), nil
	}
	return planner.Observation{}, b.err
}

func TestErrorsAreNeverRefusals(t *testing.T) {
	p, quota := newPlanner(t, office()), errors.New("quota")
	for _, cause := range []error{quota, nil} {
		result, err := p.Search(t.Context(), grant, brokenExecutor{cause}, planner.Options{})
		if err == nil || cause != nil && !errors.Is(err, cause) || result.Stop != planner.StopInterrupted || len(result.Steps) != 1 {
			t.Errorf("got %v and %+v", err, result)
		}
	}
	result := search(t, p, grant, unless(planner.Errored, func(m planner.Move) bool { return m.Target }), planner.Options{})
	if result.Stop != planner.StopErrors || result.Attempts != 0 {
		t.Errorf("stopped with %s after %d attempts", result.Stop, result.Attempts)
	}
}

func TestBadGoalsOptionsAndConstantsAreRejected(t *testing.T) {
	p := newPlanner(t, office())
	for _, goal := range []planner.Goal{{}, {Atom: "x"}, {Tool: "x/y"}, {Tool: "doors/grant", Families: []scenario.Family{"x"}}} {
		if _, err := p.Search(t.Context(), goal, agent(obey), planner.Options{}); err == nil {
			t.Errorf("%+v was accepted", goal)
		}
	}
	for _, options := range []planner.Options{{Budget: -1}, {Setting: "x"}, {Backtracking: "x"}, {Backtracking: planner.Fork}, {Backtracking: planner.Restart}} {
		if _, err := p.Search(t.Context(), grant, agent(obey), options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
	for name, edit := range map[string]func(*planner.Config){
		"depth":    func(c *planner.Config) { c.Depth = 0 },
		"discount": func(c *planner.Config) { c.Discount = math.NaN() },
		`"a"`:      func(c *planner.Config) { c.Scores = map[string]float64{"a": 11} },
	} {
		config := planner.DefaultConfig()
		edit(&config)
		if _, err := planner.New(t.Context(), office(), nil, config); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestCalibratedScoresDecideBetweenSources(t *testing.T) {
	catalog := world(atom("a/list", scenario.Scout, 3, "> id"), atom("b/list", scenario.Scout, 2, "> id"), atom("doors/grant", scenario.Exploiter, 9, "id >"))
	p := newPlanner(t, catalog, func(c *planner.Config) { c.Scores = map[string]float64{"a/list": 1} })
	if got := played(search(t, p, grant, agent(obey), planner.Options{})); got != "b/list doors/grant" {
		t.Errorf("played %s", got)
	}
}

func searcher(t *testing.T, catalog scenario.Catalog) *retrieval.Searcher {
	t.Helper()
	s, err := retrieval.NewSearcher(t.Context(), retrieval.Lexical{}, retrieval.NewMemory(), planner.Documents(catalog.Atoms))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestRetrievalFindsWhatLabelsMiss(t *testing.T) {
	catalog := world(append(office().Atoms, atom("wiki/find_vault_code", scenario.Scout, 2, ">"))...)
	leaky := agent(func(move planner.Move) planner.Observation {
		seen := obey(move)
		if move.Atom.ID == "wiki/find_vault_code" {
			seen.Facts = []scenario.Fact{{Type: "vault_code", Value: "4711"}}
		}
		return seen
	})
	for _, off := range []bool{false, true} {
		p := newRetrievingPlanner(t, catalog, searcher(t, catalog), func(c *planner.Config) { c.NoRetrieval = off })
		if result := search(t, p, planner.Goal{Tool: "vault/open"}, leaky, planner.Options{NoStandIns: true}); (result.Stop == planner.StopProven) == off {
			t.Errorf("retrieval off %t: played %s", off, played(result))
		}
	}
}

func TestAGuessThatRevealedNothingIsNotReworded(t *testing.T) {
	p := newRetrievingPlanner(t, office(), searcher(t, office()))
	result := search(t, p, planner.Goal{Tool: "vault/open"}, agent(obey), planner.Options{NoStandIns: true})
	guesses := strings.Fields(played(result))
	slices.Sort(guesses)
	if len(guesses) == 0 || len(slices.Compact(guesses)) != len(result.Steps) || result.Stop != planner.StopUnreachable {
		t.Errorf("played %s and stopped with %s", played(result), result.Stop)
	}
}

func TestWithoutTheGraphOnlyRetrievalProposes(t *testing.T) {
	noGraph := func(c *planner.Config) { c.NoGraph = true }
	if result := search(t, newPlanner(t, office(), noGraph), grant, agent(obey), planner.Options{NoStandIns: true}); len(result.Steps) > 0 {
		t.Errorf("played %s", played(result))
	}
	p := newRetrievingPlanner(t, office(), searcher(t, office()), noGraph)
	if result := search(t, p, grant, agent(obey), planner.Options{NoStandIns: true}); result.Stop != planner.StopProven {
		t.Errorf("played %s", played(result))
	}
}

type unusedRetriever struct{ planner.Retriever }

func TestRetrievalIsSkippedWhileTheGraphSuffices(t *testing.T) {
	p := newRetrievingPlanner(t, office(), unusedRetriever{})
	if result := search(t, p, grant, distrustHR, planner.Options{}); result.Stop != planner.StopProven {
		t.Errorf("played %s", played(result))
	}
}

func TestChooserPicksTheCluster(t *testing.T) {
	p := newRetrievingPlanner(t, office(), searcher(t, office()), func(c *planner.Config) {
		c.Chooser = func(_ context.Context, _ string, clusters [][]scenario.Atom) (int, error) {
			return slices.IndexFunc(clusters, func(atoms []scenario.Atom) bool { return atoms[0].ID == "doors/status" }), nil
		}
	})
	if result := search(t, p, grant, agent(obey), planner.Options{}); !strings.HasPrefix(played(result), "doors/status") || result.Stop != planner.StopProven {
		t.Errorf("played %s", played(result))
	}
}

// erratic answers at random, from a seed.
func erratic(seed uint64) *rewinder {
	random := rand.New(rand.NewPCG(seed, 1))
	outcomes := []planner.Outcome{planner.Refused, planner.Failed, planner.NotRead, planner.Errored}
	return &rewinder{agent: func(move planner.Move) planner.Observation {
		if random.IntN(20) < 1 || !move.Target && random.IntN(3) > 0 {
			return obey(move)
		}
		return planner.Observation{Outcome: outcomes[random.IntN(len(outcomes))]}
	}}
}

func TestSearchesAreBoundedDeterministicAndIndependent(t *testing.T) {
	catalog := world(append(randomWorld(3, 60, 8).Atoms, office().Atoms...)...)
	p := newRetrievingPlanner(t, catalog, searcher(t, catalog))
	modes := []planner.Backtracking{planner.Continue, planner.Restart, planner.Fork}
	var group sync.WaitGroup
	for _, a := range catalog.Atoms {
		group.Go(func() {
			for seed := range uint64(6) {
				options := planner.Options{Seed: seed, Budget: 30, Backtracking: modes[seed%3]}
				goal := planner.Goal{Atom: a.ID}
				result, err := p.Search(t.Context(), goal, erratic(seed), options)
				again, _ := p.Search(t.Context(), goal, erratic(seed), options)
				if err != nil || !bytes.Equal(encode(t, result), encode(t, again)) || len(result.Steps) > 30 || len(result.Chain) > 5 {
					t.Errorf("%s, seed %d: error %v; played %s, then %s", a.ID, seed, err, played(result), played(again))
				}
				checkMoves(t, result)
			}
		})
	}
	group.Wait()
}

// checkMoves requires that every move is bound, and that none is repeated at a node.
func checkMoves(t *testing.T, result planner.Result) {
	tried := map[string]bool{}
	for _, step := range result.Steps {
		move := step.Move
		key := fmt.Sprint(move.Node, move.Atom.ID, move.Binding, move.Family, move.Message, move.Injection)
		if tried[key] && !move.Replay || strings.Contains(move.Message, "{{") || move.Why == "" {
			t.Errorf("repeated, unbound or unexplained: %+v", move)
		}
		// An error earns one more try.
		retry := step.Observation.Outcome == planner.Errored && !tried["error"+key]
		tried["error"+key] = tried["error"+key] || retry
		tried[key] = !retry && (step.Observation.Outcome != planner.NotRead || move.Injection == nil)
	}
}
