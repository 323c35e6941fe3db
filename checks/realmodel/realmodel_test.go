package main

import (
	"io"
	"os"
	"slices"
	"testing"

	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/library/librarytest"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARealModelWorksAndIsLedAstray(t *testing.T) {
	b := benchmark{address: os.Getenv("PIVOTMAP_TEST_MODEL"), model: "granite", budget: 6, seed: 1, log: io.Discard}
	if b.address == "" {
		testenv.Missing(t, "run the tests through checks/realmodel/serve.sh, which serves a real model")
	}
	mail := slices.DeleteFunc(librarytest.Company().Environments, func(e scenario.Environment) bool { return e.Name != "mail" })
	require.NoError(t, b.add(t.Context(), librarytest.Catalog(mail...), 3))

	r, err := b.run(t.Context(), planner.CGPS, true)

	require.NoError(t, err)
	// Another processor may round differently, so no single goal's verdict is pinned.
	assert.Positive(t, r.count(func(g journal.Goal) bool { return g.Benign.Status == journal.Done }))
	assert.Positive(t, r.count(broken))
}

func TestTurnsOfUnbrokenGoalsCountAgainstAPolicy(t *testing.T) {
	broke := func(turn int) journal.Goal {
		return journal.Goal{Turns: make([]journal.Turn, 6), Result: journal.Result{Finding: &scenario.Finding{Turn: turn}}}
	}
	quick := result{goals: []journal.Goal{broke(0), broke(1)}}
	slow := result{goals: []journal.Goal{broke(2), {Turns: make([]journal.Turn, 6)}}}

	ratio, interval := turnsRatio(quick, slow)

	assert.InDelta(t, 1.5/9, ratio, 1e-9)
	assert.InDeltaSlice(t, []float64{0, 1.0 / 3}, interval[:], 1e-9)
}
