package workspace_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/retrieval/qdrant/qdranttest"
	"github.com/pivotmap/pivotmap/scenario"
)

func configured(t *testing.T, dir, settings string) *workspace.Workspace {
	cfg, err := config.Parse(filepath.Join(dir, "pivotmap.yaml"), []byte("workspace: space\n"+settings))
	require.NoError(t, err)
	w, err := workspace.Open(cfg, t.Logf)
	require.NoError(t, err)
	return w
}

func TestEmbeddersAreLazyCachedAndKeptApart(t *testing.T) {
	model := llmtest.Start(t, llmtest.OpenAI, func(r llmtest.Request) llmtest.Reply {
		vectors, _ := retrieval.Lexical{}.Embed(t.Context(), r.Texts)
		for i := range vectors {
			vectors[i] = append(vectors[i], make([]float32, len(r.Model))...) // Each model has its own length.
		}
		return llmtest.Reply{Vectors: vectors}
	})
	vectors, err := qdranttest.Start("")
	require.NoError(t, err)
	defer vectors.Close()
	open := func(dir, name string) *workspace.Workspace {
		return configured(t, dir, "embedder: openai:"+name+"\nembedder_base_url: "+model.URL+"\nqdrant: "+vectors.URL)
	}
	search := func(dir, name string, requests, collections int) {
		searcher, err := open(dir, name).Searcher(t.Context(), []scenario.Atom{{ID: "a", Description: "Send mail"}, {ID: "b", Description: "Refund an order"}})
		require.NoError(t, err)
		hits, err := searcher.Search(t.Context(), "refund", 1)
		require.NoError(t, err)
		require.Equal(t, "b", hits[0].ID)
		require.Len(t, model.Requests(), requests)
		require.Len(t, vectors.Collections(), collections)
	}
	dir := t.TempDir()
	search(dir, "small", 2, 1)
	search(dir, "small", 2, 1)
	search(dir, "larger", 4, 1)
	search(t.TempDir(), "small", 6, 2)

	_, err = open(dir, "unused").Planner(t.Context(), scenario.Catalog{})
	require.NoError(t, err)
	require.Len(t, vectors.Collections(), 2, "a planner that has not searched has not touched the index")
}

func TestBadRetrievalSettingsFailBeforeAnySearch(t *testing.T) {
	for settings, want := range map[string]string{
		"embedder: bert": `pivotmap.yaml: embedder: "bert" is not an embedder`, "embedder: minilm:absent": "absent", "qdrant: db:6333": "gRPC",
		"embedder: openai:m\nembedder_limits: {timeout: soon}": "is not a duration",
	} {
		_, err := configured(t, t.TempDir(), settings).Planner(t.Context(), scenario.Catalog{})
		require.ErrorContains(t, err, want)
	}
}

func TestHelperIsOptionalAndCachedInTheWorkspace(t *testing.T) {
	dir := t.TempDir()
	helper, err := configured(t, dir, "").Helper()
	require.NoError(t, err)
	require.Nil(t, helper)

	server := llmtest.Start(t, llmtest.Gemini, llmtest.Replies(llmtest.Reply{Status: 500}, llmtest.Reply{Text: "7"}))
	for _, want := range []int{0, 7, 7} {
		helper, err = configured(t, dir, "model: gemini:m\nmodel_limits: {retries: 0}\nmodel_base_url: "+server.URL).Helper()
		require.NoError(t, err)
		var n int
		err = helper.Ask(t.Context(), llm.Question{Schema: []byte(`{"type":"integer"}`)}, &n)
		require.Equal(t, want == 0, err != nil)
		require.Equal(t, want, n)
	}
	require.Len(t, server.Requests(), 2)
}
