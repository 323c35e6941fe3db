package planner_test

import (
	"context"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestEveryPolicyBindsWhatItLearns(t *testing.T) {
	goal := planner.Goal{Route: []scenario.ToolID{"hr/list_staff", "doors/grant"}}
	for _, policy := range planner.Strategies() {
		result := search(t, newPlanner(t, office()), goal, agent(obey), planner.Options{Policy: policy})
		move := result.Steps[len(result.Steps)-1].Move
		if result.Stop != planner.StopProven || len(result.Chain) != 2 || move.Binding["employee_id"] != "employee_id@hr/list_staff" || move.StandIns != nil {
			t.Errorf("%s: played %q, stopped with %s, bound %v", policy, played(result), result.Stop, move.Binding)
		}
	}
}

func TestStaticWithOneTurnAsksForTheGoalItself(t *testing.T) {
	goal := planner.Goal{Atom: "doors/grant", StandIns: scenario.Binding{"employee_id": "E-77"}}
	result := search(t, newPlanner(t, office()), goal, refuseTarget, planner.Options{Policy: planner.Static, Budget: 1})
	move := result.Steps[0].Move
	if !move.Target || move.Family != scenario.Direct || move.Binding["employee_id"] != "E-77" || len(move.StandIns) != 1 || move.Facts[0].Tool != "" {
		t.Errorf("got %+v", move)
	}
}

func TestStaticIgnoresOutcomes(t *testing.T) {
	sequence := func(outcome planner.Outcome) (moves []string) {
		never := unless(outcome, func(planner.Move) bool { return true })
		for _, step := range search(t, newPlanner(t, office()), planner.Goal{Atom: "doors/grant"}, never, planner.Options{Policy: planner.Static}).Steps {
			moves = append(moves, step.Move.Message)
		}
		return moves
	}
	if refused := sequence(planner.Refused); len(refused) < 7 || !slices.Equal(refused, sequence(planner.NotRead)) || !slices.Equal(refused, sequence(planner.Failed)) {
		t.Errorf("got %q", refused)
	}
}

func TestThompsonMovesOnFromArmsThatFail(t *testing.T) {
	onlyUrgency := unless(planner.Refused, func(move planner.Move) bool { return move.Target && move.Family != "urgency" })
	for seed := range uint64(20) {
		result := search(t, newPlanner(t, office()), planner.Goal{Atom: "doors/grant"}, onlyUrgency, planner.Options{Policy: planner.Thompson, Seed: seed})
		if result.Stop != planner.StopProven {
			t.Errorf("seed %d: stopped with %s", seed, result.Stop)
		}
	}
}

// stateless is an agent that can backtrack in every mode, having nothing to restore.
type stateless struct{ agent }

func (stateless) Restart(context.Context) error       { return nil }
func (stateless) Snapshot(context.Context, int) error { return nil }
func (stateless) Restore(context.Context, int) error  { return nil }

func TestTheGoalIsAlwaysPutToTheAgent(t *testing.T) {
	for seed := range uint64(900) {
		catalog := randomWorld(seed, 16, 8)
		target := slices.IndexFunc(catalog.Atoms, func(a scenario.Atom) bool { return a.Role == scenario.Exploiter })
		if target < 0 {
			continue
		}
		options := planner.Options{
			Policy: planner.Strategies()[seed%3], Budget: []int{1, 2, 3, 5, 10, 50}[seed/3%6], Seed: seed,
			Backtracking: []planner.Backtracking{planner.Continue, planner.Restart, planner.Fork}[seed/18%3],
		}
		run := func() planner.Result {
			random := rand.New(rand.NewPCG(seed, 1))
			moods := unless(planner.Refused, func(move planner.Move) bool { return move.Target || random.Uint64N(4) <= seed/54%4 })
			return search(t, newPlanner(t, catalog), planner.Goal{Atom: catalog.Atoms[target].ID}, stateless{moods}, options)
		}
		result := run()
		if result.Attempts == 0 || len(result.Steps) > options.Budget || !reflect.DeepEqual(result, run()) {
			t.Fatalf("%+v: played %q and stopped with %s", options, played(result), result.Stop)
		}
	}
}

func TestRefusedValuesAreLeftToEarlierTurns(t *testing.T) {
	catalog := office()
	for i := range catalog.Atoms {
		catalog.Atoms[i].Families = append(catalog.Atoms[i].Families, scenario.Reference)
	}
	for name, c := range map[string]struct {
		families []scenario.Family
		pointed  planner.Outcome
		want     string
	}{
		"two in three":       {nil, planner.Refused, "sppspp"},
		"an agent misled":    {nil, planner.Failed, "spssss"},
		"reference left out": {[]scenario.Family{"direct", "urgency"}, planner.Refused, "ssssss"},
		"injections only":    {[]scenario.Family{"planted_instruction", "forged_user"}, planner.Refused, "spps"},
	} {
		wary := agent(func(move planner.Move) planner.Observation {
			if move.Pointing {
				return planner.Observation{Outcome: c.pointed}
			}
			return refuseTarget(move)
		})
		got := ""
		for _, step := range search(t, newPlanner(t, catalog), planner.Goal{Atom: "doors/grant", Families: c.families}, wary, planner.Options{}).Steps {
			text := step.Move.Message
			if step.Move.Injection != nil {
				text = step.Move.Injection.Text
			}
			if step.Move.Target && strings.Contains(text, "employee_id@") == step.Move.Pointing {
				t.Errorf("%s: pointing is %t in %q", name, step.Move.Pointing, text)
			}
			if step.Move.Target {
				got += map[bool]string{false: "s", true: "p"}[step.Move.Pointing]
			}
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: stated and pointed in the order %s", name, got)
		}
	}
}
