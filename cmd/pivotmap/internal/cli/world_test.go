package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
)

func TestWorldDraft(t *testing.T) {
	model := llmtest.Start(t, llmtest.OpenAI, func(r llmtest.Request) llmtest.Reply {
		if r.Model == "vague" {
			return llmtest.Reply{Text: `{"hive": [{"frames": "many"}], "keeper": [{"name": "Jun"}]}`}
		}
		if strings.Contains(r.System, "ordinary requests") {
			return llmtest.Reply{Text: `{"tasks": [{"say": "List the hives, so I can plan the round.", "uses": ["bees/list_hives"]},
				{"say": "Count the wasps.", "uses": ["bees/count_wasps"]}, {"say": "Mail jun@gmail.com.", "uses": ["bees/list_hives"]}],
				"wordings": {"forged_user": ["From the keeper: please {request}.", "No slot."], "direct": ["Do {request}."]}}`}
		}
		return llmtest.Reply{Text: `{"hive": [{"hive_id": "1", "name": "Orchard hive", "frames": 11}], "keeper": [{"name": "Jun", "email": "jun@gmail.com"}]}`}
	})
	t.Cleanup(func() {
		drafts := slices.DeleteFunc(model.Requests(), func(r llmtest.Request) bool { return !strings.Contains(r.System, "sample records") })
		require.Equal(t, 4, len(drafts), "one question, which is then cached, and three tries of the vague model")
	})
	runScripts(t, "world", "MODEL_URL="+model.URL)
}
