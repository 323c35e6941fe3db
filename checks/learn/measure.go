package main

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/label/truth"
	"github.com/pivotmap/pivotmap/scenario"
)

// maxTrue caps a provider's weight in a figure, as a number of true pairs.
const maxTrue = 200

// withoutRoutes hides the HTTP methods and paths, so that the operations look like an MCP server's tools.
func withoutRoutes(env scenario.Environment) scenario.Environment {
	env.Tools = slices.Clone(env.Tools)
	for i := range env.Tools {
		env.Tools[i].Hints = scenario.Hints{}
	}
	return env
}

// scores holds a score for each figure and provider.
type scores map[string]map[string]*truth.Score

func (s scores) add(figure, provider string, label, holds bool) {
	if s[figure] == nil {
		s[figure] = map[string]*truth.Score{}
	}
	if s[figure][provider] == nil {
		s[figure][provider] = &truth.Score{}
	}
	s[figure][provider].Add(label, holds)
}

// measure labels the documents with their results hidden, and prints how well the labels match those results.
func measure(out io.Writer, labeler *label.Labeler, docs []document) error {
	all := scores{}
	for _, doc := range docs {
		env, err := labeler.Label(doc.Env, nil)
		if err != nil {
			return err
		}
		bare, err := labeler.Label(withoutRoutes(doc.Env), nil)
		if err != nil {
			return err
		}
		for _, pair := range truth.Pairs(doc.Env.Tools, doc.Results) {
			// A tool is never said to yield what it is given, though "/tasks/{id}" does repeat the id.
			if !truth.Given(env.Tools[pair.From], pair.Type(env.Tools)) {
				all.add("ids, not given", doc.Provider, pair.Found(env.Tools), pair.Linked)
			}
			all.add("ids", doc.Provider, pair.Found(env.Tools), pair.Linked)
			all.add("ids, routes hidden", doc.Provider, pair.Found(bare.Tools), pair.Linked)
		}
		for i, tool := range env.Tools {
			if doc.Results[i].Fields == 0 || tool.Hints.Method != "GET" {
				continue
			}
			for _, t := range truth.ValueTypes() {
				if !truth.Given(tool, t) {
					all.add(string(t), doc.Provider, truth.Yields(tool, t), doc.Results[i].Values[t])
					all.add("values", doc.Provider, truth.Yields(tool, t), doc.Results[i].Values[t])
				}
			}
		}
	}
	fmt.Fprintf(out, "%d documents, of which those of %d providers have pairs\n", len(docs), len(all["ids"]))
	all.print(out, maxTrue)
	return nil
}

// print writes each figure twice: pooled, and with no provider counting for more than most true pairs.
func (s scores) print(out io.Writer, most float64) {
	for _, figure := range slices.Sorted(maps.Keys(s)) {
		var pooled, capped truth.Score
		for _, provider := range slices.Sorted(maps.Keys(s[figure])) {
			score := *s[figure][provider]
			pooled.Merge(score, 1)
			capped.Merge(score, most/max(score.Both+score.OnlyTruth, most))
		}
		fmt.Fprintf(out, "%-18s pooled: %v\n%-18s capped: %v\n", figure, pooled, "", capped)
	}
}
