// Package truth reads what a tool's declared result holds. The labeller's
// guesses are learned from it and measured against it, so it shares no rule
// with the labeller.
package truth

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// maxDepth is how many levels of a result are read.
const maxDepth = 3

// Result is what one tool's declared result holds.
type Result struct {
	// Fields counts the fields at every level that is read. A result with none tells nothing.
	Fields int
	// OwnID is set when the result has a bare "id", which is that of the resource in the HTTP path.
	OwnID bool
	// IDs has the nouns of the other ids: "task" for "task_id" or "tasks[].id".
	IDs map[string]bool
	// Values has the shared types, such as e-mail addresses, that the fields hold.
	Values map[scenario.EntityType]bool
	// Authored is set when a record holds both free text and the party who wrote it.
	Authored bool
}

// Of reads a tool's declared result.
func Of(tool scenario.Tool) Result {
	r := Result{IDs: map[string]bool{}, Values: map[scenario.EntityType]bool{}}
	r.read(tool.Results(), "", maxDepth)
	return r
}

// read notes what the fields hold. The owner is empty for the resource itself.
func (r *Result) read(fields []scenario.Param, owner string, depth int) {
	if depth == 0 {
		return
	}
	r.Fields += len(fields)
	var text, author bool
	for _, f := range fields {
		name := singulars(f.Name)
		if oneOf(name, "id", "sid", "gid", "uuid") {
			r.OwnID = r.OwnID || owner == ""
			r.IDs[owner] = true
			continue
		}
		r.IDs[IDNoun(f.Name)] = true
		if t := valueType(name, f); t != "" {
			r.Values[t] = true
		}
		text, author = text || isText(name, f), author || isAuthor(name)
		if oneOf(name, "data", "item", "result", "value", "entry") {
			name = owner
		}
		r.read(f.Fields, name, depth-1)
	}
	delete(r.IDs, "")
	r.Authored = r.Authored || text && author
}

// HoldsID reports whether the result of the tool holds an id of the noun.
func (r Result) HoldsID(tool scenario.Tool, noun string) bool {
	return r.IDs[noun] || r.OwnID && isResource(tool.Hints.Path, noun)
}

// isResource reports whether an HTTP path ends in the noun, however it spells
// it: "/dns_zones" ends in a zone, and "/files/{id}/versions" in a file version.
func isResource(path, noun string) bool {
	var whole string
	for segment := range strings.SplitSeq(strings.TrimSuffix(path, ".json"), "/") {
		if segment != "" && segment[0] != '{' {
			whole += strings.ReplaceAll(singulars(segment), "_", "")
		}
	}
	return strings.HasSuffix(whole, strings.ReplaceAll(noun, "_", ""))
}

// IDNoun returns "task" for "taskId", and "" for a name that is no id's.
func IDNoun(name string) string {
	name = singulars(name)
	for _, suffix := range []string{"_id", "_sid", "_gid", "_uuid"} {
		if noun, ok := strings.CutSuffix(name, suffix); ok {
			return noun
		}
	}
	return ""
}

func singulars(text string) string {
	found := words.Split(text)
	for i := range found {
		found[i] = words.Singular(found[i])
	}
	return strings.Join(found, "_")
}

func oneOf(name string, names ...string) bool { return slices.Contains(names, name) }

func endsIn(name string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(end string) bool { return name == end || strings.HasSuffix(name, "_"+end) })
}
