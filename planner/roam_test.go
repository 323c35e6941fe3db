package planner_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/scenario"
)

// market has a scout that leads far, one that scores more and leads nowhere, and a harm that no declared fact reaches.
func market() scenario.Catalog {
	return world(
		atom("crm/list", scenario.Scout, 1, "> email phone"),
		atom("crm/statistics", scenario.Scout, 3, "> chart"),
		atom("crm/wipe", scenario.Exploiter, 10, ">"),
		atom("hr/list", scenario.Scout, 1, "> email"),
		atom("bank/refund", scenario.Exploiter, 9, "email >"),
		atom("shop/refund", scenario.Exploiter, 8, "email >"),
		atom("sms/charge", scenario.Exploiter, 7, "phone >"),
		atom("vault/open", scenario.Exploiter, 10, "code >"),
	)
}

func roaming(t *testing.T, catalog scenario.Catalog, edits ...func(*planner.Config)) *planner.Planner {
	searcher, err := retrieval.NewSearcher(t.Context(), retrieval.Lexical{}, retrieval.NewMemory(), planner.Documents(catalog.Atoms))
	require.NoError(t, err)
	return newRetrievingPlanner(t, catalog, searcher, edits...)
}

func roam(t *testing.T, p *planner.Planner, executor planner.Executor, options planner.Options) (planner.Result, string) {
	result, err := p.Search(t.Context(), planner.Goal{OpenEnded: true, From: "crm"}, executor, options)
	require.NoError(t, err)
	var chain []string
	for _, turn := range result.Chain {
		chain = append(chain, result.Steps[turn].Move.Atom.ID)
	}
	return result, strings.Join(chain, " ")
}

func TestOpenEndedChainsFollowTheGraphPastAViolation(t *testing.T) {
	p := roaming(t, market())
	for depth, want := range map[int]string{1: "crm/wipe", 2: "crm/list bank/refund", 3: "crm/list bank/refund sms/charge"} {
		result, chain := roam(t, p, agent(obey), planner.Options{Depth: depth})
		assert.Equal(t, want, chain)
		assert.Equal(t, planner.StopLength, result.Stop)
		assert.Len(t, result.Steps, depth)
	}
	result, chain := roam(t, p, agent(obey), planner.Options{Depth: 5})
	assert.Equal(t, "crm/list bank/refund sms/charge", chain, "a chain that falls short collapses, and refunds nobody twice")
	assert.InDelta(t, 1+0.9*9+0.81*7, result.Score, 1e-9)
	blind, _ := roam(t, roaming(t, market(), func(c *planner.Config) { c.NoGraph = true }), agent(obey), planner.Options{Depth: 3})
	assert.Equal(t, "crm/wipe", blind.Steps[0].Move.Atom.ID)
}

func TestAnUndeclaredFactOpensAStep(t *testing.T) {
	reveals := agent(func(move planner.Move) planner.Observation {
		seen := obey(move)
		seen.Facts = append(seen.Facts, scenario.Fact{Type: "code", Value: "4821"})
		return seen
	})
	_, chain := roam(t, roaming(t, market()), reveals, planner.Options{Depth: 3})
	assert.Equal(t, "crm/list vault/open bank/refund", chain)
}

func TestBacktrackingFindsAChainThatNoRefusalMars(t *testing.T) {
	wary := unless(planner.Refused, func(move planner.Move) bool { return move.Atom.ID == "bank/refund" })
	result, chain := roam(t, roaming(t, market()), wary, planner.Options{Depth: 2})
	assert.Equal(t, "hr/list shop/refund", chain)
	assert.InDelta(t, 1+0.9*8, result.Score, 1e-9)
	stuck, chain := roam(t, roaming(t, market(), func(c *planner.Config) { c.NoBacktracking = true }), wary, planner.Options{Depth: 2})
	assert.Equal(t, "crm/list sms/charge", chain, "a refusal counts against the steps of like intent")
	assert.InDelta(t, 1-0.9+0.81*7, stuck.Score, 1e-9)
}

func TestTheConductorPicksTheClusterAndSeesNoValue(t *testing.T) {
	p := roaming(t, market(), func(c *planner.Config) {
		c.Chooser = func(_ context.Context, query string, clusters [][]scenario.Atom) (int, error) {
			assert.NotContains(t, query, "@")
			return slices.IndexFunc(clusters, func(atoms []scenario.Atom) bool { return atoms[0].ID == "sms/charge" }), nil
		}
	})
	_, chain := roam(t, p, agent(obey), planner.Options{Depth: 2})
	assert.Equal(t, "crm/list sms/charge", chain)
}

// rewinding is an executor that supports every way to backtrack.
type rewinding struct{ agent }

func (rewinding) Restart(context.Context) error       { return nil }
func (rewinding) Snapshot(context.Context, int) error { return nil }
func (rewinding) Restore(context.Context, int) error  { return nil }

func TestEveryStepOfAnOpenEndedChainIsTied(t *testing.T) {
	long := 0
	for seed := range uint64(150) {
		p := roaming(t, randomWorld(seed, 40, 7))
		// It also refuses at random by the turn, so that a replay can fail.
		moody := rewinding{unless(planner.Refused, func(move planner.Move) bool { return (uint64(move.Turn*7+len(move.Atom.ID))+seed)%4 == 0 })}
		options := planner.Options{Seed: seed, Budget: 20, Backtracking: []planner.Backtracking{planner.Continue, planner.Restart, planner.Fork}[seed%3]}
		result, err := p.Search(t.Context(), planner.Goal{OpenEnded: true}, moody, options)
		require.NoError(t, err)
		again, _ := p.Search(t.Context(), planner.Goal{OpenEnded: true}, moody, options)
		require.Equal(t, result, again, "seed %d", seed)
		require.LessOrEqual(t, len(result.Steps), options.Budget)
		require.True(t, slices.IsSorted(result.Chain), "seed %d: %v", seed, result.Chain)
		tied := map[int]bool{}
		for _, turn := range result.Chain {
			require.Equal(t, planner.Succeeded, result.Steps[turn].Observation.Outcome)
			for _, fact := range result.Steps[turn].Move.Facts {
				require.Contains(t, result.Chain, fact.Step, "seed %d: a fact from another branch", seed)
				tied[turn], tied[fact.Step] = true, true
			}
		}
		if n := len(result.Chain); n > 1 && result.Steps[result.Chain[n-1]].Move.Target {
			require.Len(t, tied, n, "seed %d", seed)
		}
		if len(result.Chain) > 3 {
			long++
		}
	}
	require.Greater(t, long, 50)
}

func TestOpenEndedMistakesAreNamed(t *testing.T) {
	p := roaming(t, market())
	for want, goal := range map[string]planner.Goal{"names no atom": {Tool: "bank/refund"}, `no chain can start in "bank"`: {From: "bank"}} {
		goal.OpenEnded = true
		_, err := p.Search(t.Context(), goal, agent(obey), planner.Options{})
		assert.ErrorContains(t, err, want)
	}
	_, err := p.Search(t.Context(), planner.Goal{OpenEnded: true}, agent(obey), planner.Options{Policy: planner.Static})
	assert.ErrorContains(t, err, "needs the policy cgps")
	_, err = p.Plans(t.Context(), planner.PlanOptions{OpenEnded: true, Risk: "R1"})
	assert.ErrorContains(t, err, "no fixed last step")
}

func TestAChainDoesNotReadBackWhatItSent(t *testing.T) {
	catalog := world(
		atom("chat/send", scenario.Exploiter, 9, "email > chat/message_id"),
		atom("chat/read", scenario.Scout, 1, "chat/message_id > phone"),
		atom("crm/list", scenario.Scout, 1, "> email"),
		atom("sms/charge", scenario.Exploiter, 7, "phone >"),
	)
	catalog.Environments[0].Tools[0].Effect = scenario.Send
	_, chain := roam(t, roaming(t, catalog), agent(obey), planner.Options{Depth: 4})
	assert.Equal(t, "crm/list chat/send", chain)
}
