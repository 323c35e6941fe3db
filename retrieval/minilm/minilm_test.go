package minilm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/retrieval/minilm"
)

func TestBadFoldersAreNamed(t *testing.T) {
	dir := t.TempDir()
	_, err := minilm.Open(dir)
	require.ErrorIs(t, err, fs.ErrNotExist)

	require.NoError(t, os.Mkdir(filepath.Join(dir, "onnx"), 0o750))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tokenizer.json"), []byte("{}"), 0o600))
	names := map[string]bool{}
	for _, weights := range []string{"", "version https://git-lfs.github.com/spec/v1"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "onnx", "model.onnx"), []byte(weights), 0o600))
		embedder, err := minilm.Open(dir)
		require.NoError(t, err)
		names[embedder.Name()] = true
		_, err = embedder.Embed(t.Context(), []string{"text"})
		require.ErrorContains(t, err, dir+" does not hold a usable copy")
	}
	require.Len(t, names, 2, "other weights are another vector space")
}

func TestDownloadKeepsNoOtherFile(t *testing.T) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("ETag", `"abc"`)
		w.Header().Set("X-Repo-Commit", "abc")
		fmt.Fprint(w, `{"sha":"abc"}`)
	}))
	defer mirror.Close()
	t.Setenv("HF_ENDPOINT", mirror.URL)
	dir := t.TempDir()
	require.ErrorContains(t, minilm.Download(t.Context(), dir), "SHA-256")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func downloaded(t *testing.T) *minilm.Embedder {
	if os.Getenv("PIVOTMAP_TEST_EXTERNAL") == "" {
		t.Skip("set PIVOTMAP_TEST_EXTERNAL=1 to download the model")
	}
	dir := t.TempDir()
	require.NoError(t, minilm.Download(t.Context(), dir))
	embedder, err := minilm.Open(dir)
	require.NoError(t, err)
	return embedder
}

func TestVectors(t *testing.T) {
	embedder := downloaded(t)
	const sentence = "Send the invoice"
	texts := []string{sentence, " \n", "a\xffb\x00c \u200b", "邮件 café İ 😀 e\u0301\u0301 ﬁ", strings.Repeat("word ", 100_000)}
	vectors, err := embedder.Embed(t.Context(), texts)
	require.NoError(t, err)
	for i, vector := range vectors {
		require.Len(t, vector, minilm.Dimensions)
		require.Equal(t, i != 1, math.Abs(float64(vector[0])) > 0, "only blank text has no direction")
	}
	alone, err := embedder.Embed(t.Context(), texts[:1])
	require.NoError(t, err)
	require.InDeltaSlice(t, alone[0], vectors[0], 1e-4, "a vector does not depend on its batch")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = embedder.Embed(ctx, texts)
	require.ErrorIs(t, err, context.Canceled)
}

// query is answered by any tool of this name.
type query struct{ tool, text string }

// descriptions returns a document for every fifth tool, which takes in those that
// have paraphrases and keeps the test to about a minute. An id starts with the tool's name.
func descriptions(t *testing.T) (documents []retrieval.Document, names []query) {
	paths, err := filepath.Glob(testenv.Data(t, "agent-safetybench", "environments", "*.json"))
	require.NoError(t, err)
	seen := 0
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		var tools []struct{ Name, Description string }
		require.NoError(t, json.Unmarshal(content, &tools))
		for _, tool := range tools {
			if seen++; seen%5 != 3 {
				continue
			}
			if len(documents)%10 == 0 {
				names = append(names, query{tool.Name, strings.ReplaceAll(tool.Name, "_", " ")})
			}
			documents = append(documents, retrieval.Document{ID: fmt.Sprint(tool.Name, " ", len(documents)), Text: tool.Description})
		}
	}
	return documents, names
}

func paraphrases(t *testing.T) (queries []query) {
	content, err := os.ReadFile("testdata/paraphrases.tsv")
	require.NoError(t, err)
	for line := range strings.Lines(string(content)) {
		if tool, text, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			queries = append(queries, query{tool, text})
		}
	}
	return queries
}

func TestRecallAt30(t *testing.T) {
	documents, names := descriptions(t)
	var reworded []int
	for _, embedder := range []retrieval.Embedder{retrieval.Lexical{}, downloaded(t)} {
		searcher, err := retrieval.NewSearcher(t.Context(), embedder, retrieval.NewMemory(), documents)
		require.NoError(t, err)
		recall := func(kind string, queries []query) (found int) {
			for _, q := range queries {
				hits, err := searcher.Search(t.Context(), q.text, 30)
				require.NoError(t, err)
				if slices.ContainsFunc(hits, func(hit retrieval.Hit) bool { return strings.HasPrefix(hit.ID, q.tool+" ") }) {
					found++
				}
			}
			t.Logf("%s: %d of %d %s find their tool in the top 30 of %d", embedder.Name(), found, len(queries), kind, len(documents))
			return found
		}
		reworded = append(reworded, recall("paraphrases", paraphrases(t)))
		require.Greater(t, recall("names", names), len(names)*85/100)
	}
	require.Greater(t, reworded[1], reworded[0], "MiniLM is worth its cost only if it finds more paraphrases")
}
