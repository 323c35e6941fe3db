// Package llmtest serves scripted models on loopback, in the formats of OpenAI,
// Azure OpenAI, Gemini and Anthropic. A server answers 400 to a request that breaks one of its
// provider's documented rules, and fails the test.
//
//	server := llmtest.Start(t, llmtest.OpenAI, llmtest.Replies(
//		llmtest.Reply{Calls: []llmtest.Call{{Name: "search", Arguments: `{"q":"x"}`}}},
//		llmtest.Reply{Text: "Done."},
//	))
//	client, err := llm.New(server.Config())
package llmtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/pivotmap/pivotmap/internal/llm"
)

// Provider names a format.
type Provider string

// The formats. OpenAI is Chat Completions, and Azure is the Responses API at Azure's route.
const (
	OpenAI    Provider = "openai"
	Responses Provider = "responses"
	Azure     Provider = "azure"
	Gemini    Provider = "gemini"
	Anthropic Provider = "anthropic"
)

// Providers lists the formats.
func Providers() []Provider { return []Provider{OpenAI, Responses, Azure, Gemini, Anthropic} }

// Reply is what the model does next.
type Reply struct {
	Text      string
	Reasoning string
	Calls     []Call
	// Finish is [llm.Done] unless set.
	Finish llm.Finish
	// Vectors answers a request for embeddings.
	Vectors [][]float32

	// Status or Body, when set, replaces the model's message with a raw answer.
	Status int
	Body   string
	Header http.Header
}

// Call is a tool call. Only OpenAI's formats can carry arguments that are not valid JSON.
type Call struct {
	Name      string
	Arguments string
}

// Request is what a client sent, in the same form for all providers.
type Request struct {
	Model    string
	System   string
	Tools    []llm.Tool
	Messages []Message
	// Texts are those of a request for embeddings.
	Texts  []string
	Header http.Header
	URL    string
	Body   []byte
}

// Message is an entry of the history. Each tool result is a message of its own.
type Message struct {
	Role    llm.Role
	Text    string
	Calls   []Call
	IsError bool
}

// Last returns the newest message.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Script chooses the reply to a request. Concurrent requests call it concurrently.
type Script func(Request) Reply

// Replies gives the replies in order, and then repeats the last.
func Replies(replies ...Reply) Script {
	var mu sync.Mutex
	return func(Request) Reply {
		mu.Lock()
		defer mu.Unlock()
		reply := replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		return reply
	}
}

// format is one provider's side of the wire.
type format interface {
	// read fills in the request, or names the rule that it breaks.
	read(r *http.Request, into *Request) error
	write(reply Reply) object
}

type object = map[string]any

// Server is a running model.
type Server struct {
	// URL is the base URL to give a client.
	URL string

	provider Provider
	format   format
	script   Script
	http     *httptest.Server

	mu       sync.Mutex
	requests []Request
	broken   []error
}

// Start runs a server until the test ends.
func Start(t testing.TB, provider Provider, script Script) *Server {
	s := NewServer(provider, script)
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// NewServer runs a server for a caller that has no [testing.TB], and must close it.
func NewServer(provider Provider, script Script) *Server {
	s := &Server{provider: provider, script: script}
	s.format = map[Provider]format{
		OpenAI: &openAI{}, Gemini: &gemini{}, Anthropic: &anthropic{},
		Responses: &responses{path: "/v1/responses", reasoning: map[string][]byte{}},
		Azure:     &responses{path: "/openai/v1/responses", reasoning: map[string][]byte{}},
	}[provider]
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	if s.URL = s.http.URL; provider == OpenAI || provider == Responses {
		s.URL += "/v1"
	}
	return s
}

// Close stops the server, and returns the rules that clients broke.
func (s *Server) Close() error {
	s.http.Close()
	return errors.Join(s.broken...)
}

// Config returns the settings of a client for the server, without retries.
func (s *Server) Config() llm.Config {
	if s.provider == Responses {
		return llm.Config{Spec: "openai:test-model", BaseURL: s.URL, API: llm.ResponsesAPI}
	}
	return llm.Config{Spec: string(s.provider) + ":test-model", BaseURL: s.URL}
}

// Requests returns all requests so far, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request := Request{Header: r.Header, URL: r.URL.String(), Body: body}
	s.mu.Lock()
	if err = s.format.read(r, &request); err != nil {
		s.broken = append(s.broken, fmt.Errorf("%s would reject this request: %w\n%.2000s", s.provider, err, body))
	}
	s.requests = append(s.requests, request)
	s.mu.Unlock()

	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(object{"error": object{"type": "invalid_request_error", "message": err.Error()}})
		return
	}
	reply := s.script(request)
	maps.Copy(w.Header(), reply.Header)
	if reply.Status != 0 || reply.Body != "" {
		w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
		_, _ = io.WriteString(w, reply.Body)
		return
	}
	reply.Finish = cmp.Or(reply.Finish, llm.Done)
	s.mu.Lock()
	answer := s.format.write(reply)
	s.mu.Unlock()
	_ = json.NewEncoder(w).Encode(answer)
}

// Every message of a model reports this name and usage.
const (
	Model        = "test-model-1"
	InputTokens  = 10
	OutputTokens = 5
)
