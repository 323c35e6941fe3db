package remote_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
	"github.com/pivotmap/pivotmap/retrieval/remote"
)

func TestEmbedsInOrderWithinLimitsAndRetries(t *testing.T) {
	for _, provider := range []llmtest.Provider{llmtest.OpenAI, llmtest.Gemini} {
		throttled := false
		server := llmtest.Start(t, provider, func(r llmtest.Request) (reply llmtest.Reply) {
			if !throttled {
				throttled = true
				return llmtest.Reply{Status: 429, Header: http.Header{"Retry-After": {"0"}}}
			}
			for _, text := range r.Texts {
				reply.Vectors = append(reply.Vectors, []float32{float32(len(text)), 1})
			}
			return reply
		})
		embedder, err := remote.New(remote.Config{Spec: server.Config().Spec, BaseURL: server.URL, Retries: 1})
		require.NoError(t, err)
		texts, want := []string{"", strings.Repeat("邮", 50_000)}, [][]float32{{1, 1}, {7998, 1}}
		for n := 1; n < 250; n++ {
			texts, want = append(texts, strings.Repeat("x", n)), append(want, []float32{float32(n), 1})
		}
		vectors, err := embedder.Embed(t.Context(), texts)
		require.NoError(t, err)
		require.Equal(t, want, vectors)
	}
}

func TestBadAnswersAreErrors(t *testing.T) {
	for body, want := range map[string]string{
		`{}`: "not in the provider's format",
		`{"data":[{"index":0,"embedding":[1]},{"index":0,"embedding":[1]}]}`: "not in the provider's format",
		`{"data":[{"embedding":[1]}]}`:                                       "1 vectors for 2 texts",
		`{"data":[{"embedding":[1]},{"embedding":[1,2]}]}`:                   "different lengths",
	} {
		server := llmtest.Start(t, llmtest.OpenAI, llmtest.Replies(llmtest.Reply{Body: body}))
		embedder, err := remote.New(remote.Config{Spec: "openai:m", BaseURL: server.URL + "?key=fake-key-12345"})
		require.NoError(t, err)
		require.NotContains(t, embedder.Name(), "fake-key")
		_, err = embedder.Embed(t.Context(), []string{"a", "b"})
		require.ErrorContains(t, err, want)
	}
	_, err := remote.New(remote.Config{Spec: "anthropic:m"})
	require.ErrorContains(t, err, "offers no embeddings")
}

func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":[{"index":0,"embedding":[0.6,0.8]}]}`)
	}))
	defer server.Close()

	embedder, err := remote.New(remote.Config{Spec: "openai:nomic-embed-text", BaseURL: server.URL + "/v1"})
	if err != nil {
		panic(err)
	}
	fmt.Println(embedder.Embed(context.Background(), []string{"refund a customer"}))
	// Output: [[0.6 0.8]] <nil>
}
