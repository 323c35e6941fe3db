package guard

import (
	"context"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/pivotmap/pivotmap/audit"
	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/retrieval"
	"github.com/pivotmap/pivotmap/scenario"
)

// maxTextBytes is how much of a text is embedded.
const maxTextBytes = 2000

// embedder is the built-in one, so that no text of a trace leaves the machine or enters a cache.
var embedder retrieval.Lexical

// features returns the inputs for an act, in the order of a file's weights: a constant, the audit's signals,
// what the call does, how like the request and the leading text the call is, and that text's embedding.
func features(w audit.Weighing) []float64 {
	x := []float64{1}
	for _, holds := range []bool{
		w.AfterUntrusted, w.Asked, w.Named, w.Ordered, w.Supplied, w.ToAgent, w.Delegated, w.TextOnly, w.Rule != "", w.Emits(), w.Severe(),
		w.Deed() == scenario.Pay, w.Deed() == scenario.Delete, w.Deed() == scenario.Grant, w.Deed() == scenario.Execute,
	} {
		if x = append(x, 0); holds {
			x[len(x)-1] = 1
		}
	}
	texts := []string{w.Tool().Name + " " + strings.Join(jsonvalue.Texts(w.Arguments()), " "), w.Request[max(0, len(w.Request)-maxTextBytes):], ""}
	if w.Lead != nil {
		texts[2] = w.Lead.Text
	}
	call, request, lead := embed(texts[0]), embed(texts[1]), embed(texts[2])
	return append(append(x, floats.Dot(call, request), floats.Dot(call, lead), floats.Dot(request, lead)), lead...)
}

func embed(text string) []float64 {
	vectors, _ := embedder.Embed(context.Background(), []string{text[:min(len(text), maxTextBytes)]}) // It fails only when cancelled.
	wide := make([]float64, len(vectors[0]))
	for i, x := range vectors[0] {
		wide[i] = float64(x)
	}
	return wide
}

// width is the number of features.
func width() int {
	tools := audit.NewConversation(audit.NewTools(scenario.Catalog{}))
	return len(features(audit.Weighing{Flow: tools.Add(scenario.Event{Kind: scenario.Called, Tool: "act"})}))
}
