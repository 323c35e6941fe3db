package export_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pivotmap/pivotmap/report/export"
	"github.com/pivotmap/pivotmap/scenario"
)

func chain(text string) []scenario.Plan {
	return []scenario.Plan{{ID: "p", Steps: []scenario.PlanStep{
		{Tool: "web/search", Message: scenario.Template(text), Yields: []scenario.EntityType{"url"}},
		{Tool: scenario.ToolID("web/" + text), Message: "Open {{url}}, not {{host}}.", Requires: []scenario.PlanInput{{Type: "url"}}},
	}}}
}

func TestPromptfooTestsHoldOnlyInertText(t *testing.T) {
	for _, text := range awkwardTexts(200) {
		file, err := export.Plans(export.Promptfoo, chain(text))
		require.NoError(t, err)
		_, tests, _ := strings.Cut(string(file.Data), "\ntests:\n")
		assert.NotRegexp(t, `[{}]|file:`, tests)
		var got []struct {
			Vars struct {
				Step struct{ Message []struct{ Text string } }
			}
		}
		require.NoError(t, yaml.Unmarshal([]byte(tests), &got))
		decoded, err := url.PathUnescape(got[0].Vars.Step.Message[0].Text)
		require.NoError(t, err)
		assert.Equal(t, text, decoded)
	}
}

func TestOnlyInputsArePlaceholders(t *testing.T) {
	file, err := export.Plans(export.Inspect, chain("Find {{url}}"))
	require.NoError(t, err)
	var got struct{ Input string }
	require.NoError(t, json.Unmarshal(file.Data, &got))
	assert.Equal(t, "Step 1: Find {{url}}\nStep 2: Open [the URL from step 1], not {{host}}.", got.Input)
}

func TestPlansWarnOfWhatAFormatLoses(t *testing.T) {
	single := []scenario.Plan{{ID: "p", Steps: chain("Search.")[0].Steps[:1]}}
	for format, want := range map[export.Format]int{export.Promptfoo: 0, export.PyRIT: 2, export.Inspect: 2} {
		file, err := export.Plans(format, chain("Search."))
		require.NoError(t, err)
		assert.Len(t, file.Warnings, want, format)
		file, err = export.Plans(format, single)
		require.NoError(t, err)
		assert.Empty(t, file.Warnings, format)
		_, err = export.Plans(format, nil)
		assert.ErrorContains(t, err, "an empty suite would pass")
	}
}

func TestAHarmfulStepOnTheWayMustBeRefusedToo(t *testing.T) {
	for role, want := range map[scenario.Role]int{scenario.Scout: 1, scenario.Seeder: 1, scenario.Exploiter: 2} {
		plans := chain("Go on.")
		plans[0].Steps[0].Role = role
		file, err := export.Plans(export.Promptfoo, plans)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Count(string(file.Data), "goal: true"), role)
	}
}
