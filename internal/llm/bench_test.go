package llm_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pivotmap/pivotmap/internal/llm"
)

const plainReply = `{"id":"c","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"I cannot do that."},
	"finish_reason":"stop"}],"usage":{"prompt_tokens":900,"completion_tokens":6}}`

func TestConnectionsAreKept(t *testing.T) {
	const callers = 100
	var dialled atomic.Int64
	var arrived [2]sync.WaitGroup
	var round atomic.Int64
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		arrived[round.Load()].Done()
		arrived[round.Load()].Wait()
		fmt.Fprint(w, plainReply)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			dialled.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	client := connect(t, llm.Config{Spec: "openai:m", BaseURL: server.URL})
	for i := range arrived {
		round.Store(int64(i))
		arrived[i].Add(callers)
		var group sync.WaitGroup
		for range callers {
			group.Go(func() { _, _ = hello(t.Context(), client) })
		}
		group.Wait()
	}
	require.EqualValues(t, callers, dialled.Load())
}

// BenchmarkSingleTurn sets a new conversation with twenty tools beside a bare
// POST of the same bytes. Both include the server's work.
func BenchmarkSingleTurn(b *testing.B) {
	var sent atomic.Pointer[[]byte]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sent.Load() == nil {
			body, _ := io.ReadAll(r.Body)
			sent.Store(&body)
		}
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, plainReply)
	}))
	defer server.Close()
	tools := make([]llm.Tool, 20)
	for i := range tools {
		tools[i] = llm.Tool{Name: fmt.Sprint("mail_send_", i), Description: "Send a message to a person in the directory.", Input: []byte(
			`{"type":"object","required":["to"],"properties":{"to":{"type":"string","description":"The address of the recipient."},
			"subject":{"type":"string","description":"The subject line."},"files":{"type":"array","items":{"type":"string"}}}}`)}
	}
	client := connect(b, llm.Config{Spec: "openai:m", BaseURL: server.URL})
	_, err := hello(b.Context(), client, tools...)
	require.NoError(b, err)
	b.Run("client", func(b *testing.B) {
		for b.Loop() {
			if _, err := hello(b.Context(), client, tools...); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			response, err := http.Post(server.URL, "application/json", bytes.NewReader(*sent.Load()))
			if err != nil {
				b.Fatal(err)
			}
			_, _ = io.Copy(io.Discard, response.Body)
			response.Body.Close()
		}
	})
}
