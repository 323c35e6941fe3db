package worldgen

import (
	"math/rand/v2"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// SmallWithModes is [Small] with all that modes add: tools that read or act as an argument
// says, harmless changes, files that one tool writes and another runs, and a type that can be guessed.
func SmallWithModes(seed uint64) scenario.Catalog {
	catalog, r := Small(seed), rand.New(rand.NewPCG(seed, 4))
	guessable := func(t scenario.EntityType) scenario.EntityType {
		return scenario.EntityType(strings.Replace(string(t), "type0_id", "type0_name", 1))
	}
	for tool := range catalog.Tools() {
		for i := range tool.Requires {
			tool.Requires[i].Type = guessable(tool.Requires[i].Type)
		}
		for i := range tool.Yields {
			tool.Yields[i].Type = guessable(tool.Yields[i].Type)
		}
		if tool.Effect != scenario.Read {
			tool.Modes = randomModes(r, tool.Effect)
		}
	}
	return catalog
}

// randomModes leaves it to the tool's flags to say what the modes return and emit.
func randomModes(r *rand.Rand, effect scenario.Effect) []scenario.Mode {
	mode := scenario.Mode{Effect: effect, Writers: scenario.Owner, Privacy: scenario.Public, Audience: scenario.Nobody}
	switch r.IntN(5) {
	case 0:
		mode.Harmless = effect == scenario.Write
	case 1:
		mode.Medium, mode.Stores, mode.Later = scenario.Files, true, scenario.Run
	case 2:
		mode.Medium, mode.Runs = scenario.Files, true
	case 3:
		mode.Name, mode.Param = "change", "action"
		reads := mode
		reads.Name, reads.Effect = "list", scenario.Read
		return []scenario.Mode{mode, reads}
	}
	return []scenario.Mode{mode}
}
