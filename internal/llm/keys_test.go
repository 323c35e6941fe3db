package llm

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// recorder stands in for the network, so that no request leaves the process.
type recorder struct{ request *http.Request }

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.request = request
	return nil, errors.New("not sent")
}

func TestWhereRequestsAndKeysGo(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "GEMINI_API_KEY", "ANTHROPIC_API_KEY", "MINE", "DEEPER"} {
		t.Setenv(name, name)
	}
	t.Setenv("AZURE_OPENAI_ENDPOINT", "https://mine.example/")
	keys := Keys{"https://gateway.example/a": "MINE", "https://GATEWAY.example:443/a/b/": "DEEPER"}
	for _, test := range [][5]string{
		// The spec, base URL and API; then where the request goes, and its key.
		{"openai:m", "", "", "https://api.openai.com/v1/responses", "Authorization: Bearer OPENAI_API_KEY"},
		{"openai:m", "", "chat", "https://api.openai.com/v1/chat/completions", "Authorization: Bearer OPENAI_API_KEY"},
		{"openai:m", "https://eu.api.openai.com/v1", "", "https://eu.api.openai.com/v1/responses", "Authorization: Bearer OPENAI_API_KEY"},
		{"openai:m", "http://api.openai.com/v1", "", "http://api.openai.com/v1/chat/completions", ""},
		{"openai:m", "https://api.openai.com.example/v1", "responses", "https://api.openai.com.example/v1/responses", ""},
		{"openai:m", "https://gateway.example/a/v1", "", "https://gateway.example/a/v1/chat/completions", "Authorization: Bearer MINE"},
		{"openai:m", "https://gateway.example/a/b", "", "https://gateway.example/a/b/chat/completions", "Authorization: Bearer DEEPER"},
		{"openai:m", "https://gateway.example/ab", "", "https://gateway.example/ab/chat/completions", ""},
		{"openai:m", "https://gateway.example/a/../c", "", "https://gateway.example/a/../c/chat/completions", ""},
		{"openai:m", "https://gateway.example:8443/a", "", "https://gateway.example:8443/a/chat/completions", ""},
		{"azure:d", "", "", "https://mine.example/openai/v1/responses", "Api-Key: AZURE_OPENAI_API_KEY"},
		{"azure:d", "", "chat", "https://mine.example/openai/v1/chat/completions", "Api-Key: AZURE_OPENAI_API_KEY"},
		{"azure:d", "https://mine.example/openai/deployments/d?api-version=1", "", "https://mine.example/openai/deployments/d/chat/completions?api-version=1", "Api-Key: AZURE_OPENAI_API_KEY"},
		{"azure:d", "https://theirs.mine.example/openai/v1", "", "https://theirs.mine.example/openai/v1/responses", ""},
		{"anthropic:m", "", "", "https://api.anthropic.com/v1/messages", "X-Api-Key: ANTHROPIC_API_KEY"},
		{"anthropic:m", "https://other.example", "", "https://other.example/v1/messages", ""},
		{"gemini:m", "https://other.example", "", "https://other.example/v1beta/models/m:generateContent", ""},
		{"gemini:m", "https://gateway.example/a", "", "https://gateway.example/a/v1beta/models/m:generateContent", "X-Goog-Api-Key: MINE"},
	} {
		e, err := newEndpoint(Config{Spec: test[0], BaseURL: test[1], API: test[2], Keys: keys}, MaxReplySize)
		require.NoError(t, err)
		sent := &recorder{}
		e.transport = sent
		_, _ = e.post(t.Context(), chatRoute, []byte("{}"))
		var key string
		for name, values := range sent.request.Header {
			if name == "Authorization" || strings.HasSuffix(name, "Key") {
				key += name + ": " + values[0]
			}
		}
		require.Equal(t, test[3:], []string{sent.request.URL.String(), key})
	}
}

func TestMissingAndPastedKeys(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT", "MINE"} {
		t.Setenv(name, "")
	}
	for _, cfg := range []Config{{Spec: "openai:m"}, {Spec: "azure:d"}, {Spec: "openai:m", BaseURL: "http://a.example", Keys: Keys{"http://a.example": "MINE"}}} {
		_, err := New(cfg)
		require.ErrorIs(t, err, ErrNoKey)
	}
	for _, keys := range []Keys{{"http://a.example": "sk-pasted"}, {"sk-pasted": "MINE"}} {
		_, err := New(Config{Spec: "openai:m", Keys: keys})
		require.ErrorContains(t, err, "key_env")
		require.NotContains(t, err.Error(), "pasted")
	}
}
