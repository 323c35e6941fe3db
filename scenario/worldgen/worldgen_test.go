package worldgen_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/worldgen"
)

func TestSeedDecidesTheWorld(t *testing.T) {
	for name, generate := range map[string]func(uint64) scenario.Catalog{
		"realistic": func(seed uint64) scenario.Catalog { return worldgen.Catalog(seed, 20) },
		"small":     worldgen.Small,
	} {
		first := generate(0)
		if !reflect.DeepEqual(first, generate(0)) || reflect.DeepEqual(first, generate(1)) {
			t.Errorf("%s: the seed does not decide the world", name)
		}
	}
}

func TestEnvironmentsAreVariedAndUnlabelled(t *testing.T) {
	environments := worldgen.Environments(1, 349)
	var ids []scenario.ToolID
	toolSets := map[string]bool{}
	for _, environment := range environments {
		names := ""
		for _, tool := range environment.Tools {
			ids, names = append(ids, tool.ID()), names+" "+tool.Name
			if tool.Effect != "" || tool.Description == "" {
				t.Fatalf("%s: effect %q, description %q", tool.ID(), tool.Effect, tool.Description)
			}
		}
		toolSets[names] = true
	}
	if len(ids) < 1900 || len(ids) > 2300 || len(toolSets) < 340 {
		t.Errorf("%d tools in %d different sets; want about 2,000 in nearly 349", len(ids), len(toolSets))
	}
	if !slices.IsSorted(ids) || len(slices.Compact(slices.Clone(ids))) != len(ids) {
		t.Error("tool ids are not sorted and distinct")
	}
}

func TestLabelsNameRealParameters(t *testing.T) {
	for _, catalog := range []scenario.Catalog{worldgen.Catalog(2, 50), worldgen.Small(3)} {
		for tool := range catalog.Tools() {
			for _, r := range tool.Requires {
				if !slices.ContainsFunc(tool.Params(), func(p scenario.Param) bool { return p.Name == r.Param && p.Required == r.Required }) {
					t.Errorf("%s requires %q, which its schema lacks", tool.ID(), r.Param)
				}
			}
		}
	}
}
