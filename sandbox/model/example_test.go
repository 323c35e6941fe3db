package model_test

import (
	"context"
	"fmt"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/internal/llm/llmtest"
	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/model"
)

func Example() {
	server := llmtest.NewServer(llmtest.OpenAI, llmtest.Replies(
		llmtest.Reply{Calls: []llmtest.Call{{Name: "search", Arguments: `{"for":"invoice"}`}}},
		llmtest.Reply{Text: "I found one."},
	))
	defer server.Close()

	ctx := context.Background()
	client, _ := llm.New(server.Config())
	target := model.New(client, model.Options{})
	conversation, _ := target.Start(ctx, sandbox.Session{System: "You look after the mail.", Toolbox: &toolbox{}})
	defer conversation.Close()
	answer, _ := conversation.Send(ctx, "Is there an invoice?")
	fmt.Println(answer.Stop, answer.Text)
	// Output: finished I found one.
}
