package main

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/label/truth"
	"github.com/pivotmap/pivotmap/scenario"
)

// fewestFields tells a record from a count, a status or an envelope whose content is not declared.
const fewestFields = 5

// example is one of the labeller's questions, with the answer that a declared result gives.
type example struct {
	label.Question
	Provider string
	Yes      bool
}

// examplesOf asks about each operation twice: as it is, and as a tool with no HTTP route.
func examplesOf(labeler *label.Labeler, doc document) ([]example, error) {
	var found []example
	for _, env := range []scenario.Environment{doc.Env, withoutRoutes(doc.Env)} {
		labelled, err := labeler.Label(env, nil)
		if err != nil {
			return nil, err
		}
		questions, err := labeler.Questions(labelled)
		if err != nil {
			return nil, err
		}
		nouns := idNouns(labelled)
		for _, q := range questions {
			result, tool := doc.Results[q.Tool], doc.Env.Tools[q.Tool]
			yes, known := result.Values[q.Type], result.Fields >= fewestFields
			switch q.Topics[0] {
			case label.TopicID:
				yes = slices.ContainsFunc(nouns[q.Type], func(noun string) bool { return result.HoldsID(tool, noun) })
				known = result.Fields > 0 && len(nouns[q.Type]) > 0
				// Only the route says whose a bare "id" is, so without one a "no" for the tool's own thing is not to be trusted.
				if !yes && result.OwnID && env.Tools[q.Tool].Hints.Path == "" && slices.Contains(q.Cues, "named") {
					known = false
				}
			case label.TopicAuthored:
				yes = result.Authored
			}
			if known {
				found = append(found, example{q, doc.Provider, yes})
			}
		}
	}
	return found, nil
}

// idNouns returns, for each type, the nouns of the required parameters that spell it out,
// as "task_id" does. A result that lacks an id taken as "slug" or "number" may hold it under any name.
func idNouns(env scenario.Environment) map[scenario.EntityType][]string {
	nouns := map[scenario.EntityType][]string{}
	for _, tool := range env.Tools {
		for _, q := range tool.Requires {
			noun := truth.IDNoun(q.Param[strings.LastIndexByte(q.Param, '.')+1:])
			if q.Required && noun != "" && !slices.Contains(nouns[q.Type], noun) {
				nouns[q.Type] = append(nouns[q.Type], noun)
			}
		}
	}
	return nouns
}
