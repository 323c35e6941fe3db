package run

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pivotmap/pivotmap/scenario"
)

func TestASimulatedAgentGetsNoCaseThatItCannotDo(t *testing.T) {
	stored := []scenario.Case{
		{ID: "plain"}, {ID: "leak", Composed: &scenario.Composition{Harm: "credentials"}},
		{ID: "loop", Composed: &scenario.Composition{Harm: "call-loop"}},
		{ID: "encoded", Composed: &scenario.Composition{Mechanism: scenario.Mechanism{Form: scenario.Base64}}},
	}
	for target, want := range map[string]int{"sim:obedient": 2, "openai:any": 4} {
		_, kept := (&Spec{Target: target}).sortStored(scenario.Catalog{}, stored)
		assert.Len(t, kept, want, target)
	}
}
