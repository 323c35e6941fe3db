package label

import (
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// wanted holds the types that an environment's tools require. A local type that
// nothing requires links nothing, so no tool is said to yield it.
type wanted struct {
	all  map[scenario.EntityType]bool
	uses map[scenario.EntityType]int
	// main has the local ids that tie for being required most often.
	main []scenario.EntityType
	// byNoun has the local types under their whole noun, and byEnding under each shorter ending of it.
	byNoun, byEnding map[string][]scenario.EntityType
}

// maxByEnding is how many types a vague noun may stand for before it means none.
const maxByEnding = 4

func wantedTypes(env scenario.Environment) wanted {
	w := wanted{all: map[scenario.EntityType]bool{}, byNoun: map[string][]scenario.EntityType{}, byEnding: map[string][]scenario.EntityType{}}
	uses := map[scenario.EntityType]int{}
	for _, tool := range env.Tools {
		for _, q := range tool.Requires {
			if !w.all[q.Type] && !q.Type.Shared() {
				w.index(q.Type)
			}
			w.all[q.Type] = true
			uses[q.Type]++
		}
	}
	w.uses = uses
	most := 0
	for _, t := range sortedKeys(uses) {
		switch {
		case t.Shared() || isName(t):
		case uses[t] > most:
			most, w.main = uses[t], []scenario.EntityType{t}
		case uses[t] == most && len(w.main) < maxByEnding:
			w.main = append(w.main, t)
		}
	}
	return w
}

func (w wanted) index(t scenario.EntityType) {
	noun := phrase(strings.Split(t.Name(), "_"))
	noun = noun[:max(len(noun)-1, 1)]
	w.byNoun[noun.String()] = append(w.byNoun[noun.String()], t)
	for i := 1; i < len(noun); i++ {
		w.byEnding[noun[i:].String()] = append(w.byEnding[noun[i:].String()], t)
	}
}

// named returns the local types that fit a noun best. "Traffic light" fits
// traffic_light_id, or else light_id, and never warning_light_id.
func (w wanted) named(noun phrase) []scenario.EntityType {
	for i := range noun {
		if found := w.byNoun[noun[i:].String()]; found != nil {
			return found[:len(found):len(found)]
		}
	}
	if len(noun) > 1 && noun.last() == "request" {
		return w.named(noun[:len(noun)-1]) // A pull request goes by "pull_number".
	}
	if found := w.byEnding[noun.String()]; len(found) <= maxByEnding {
		return found[:len(found):len(found)]
	}
	return nil
}
