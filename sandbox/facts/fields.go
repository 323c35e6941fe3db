package facts

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

//go:embed fields.json
var fieldsJSON []byte

// fieldTable says how results name and write values.
type fieldTable struct {
	// Aliases lists the endings of field names that hold a shared type.
	Aliases map[string][]string
	// Shapes finds the values of a kind in prose.
	Shapes map[string]*regexp.Regexp
	// Wrappers are fields that say nothing about what they hold.
	Wrappers []string
	// Prose lists the fields that hold running text, likeliest first.
	Prose []string
}

var fields = sync.OnceValue(func() (table fieldTable) {
	if err := json.Unmarshal(fieldsJSON, &table); err != nil {
		panic("facts: the embedded fields.json is broken: " + err.Error())
	}
	table.Shapes["phone"] = flow.PhoneShape()
	return table
})

// phrase spells a name as singular words with one space between them.
func phrase(name string) string {
	list := words.Split(name)
	for i, word := range list {
		if list[i] = words.Singular(word); word == "ids" {
			list[i] = "id"
		}
	}
	return strings.Join(list, " ")
}

func endsWith(text, ending string) bool {
	rest, ok := strings.CutSuffix(text, ending)
	return ok && (rest == "" || rest[len(rest)-1] == ' ')
}

// Namer tells which entity type a field of one tool's result holds.
type Namer struct {
	tool    string
	types   []scenario.EntityType
	phrases []string
	// endings holds each type's phrase and aliases.
	endings [][]string
	// yields is how many of the types, from the first, the tool yields.
	yields int
}

// NewNamer knows the types that the tool yields or requires.
func NewNamer(tool scenario.Tool) Namer {
	n := Namer{tool: " " + phrase(tool.Name) + " "}
	for _, y := range tool.Yields {
		n.add(y.Type)
	}
	n.yields = len(n.types)
	for _, r := range tool.Requires {
		n.add(r.Type)
	}
	return n
}

func (n *Namer) add(t scenario.EntityType) {
	if !slices.Contains(n.types, t) {
		n.types, n.phrases = append(n.types, t), append(n.phrases, phrase(t.Name()))
		n.endings = append(n.endings, append([]string{phrase(t.Name())}, fields().Aliases[t.Name()]...))
	}
}

// Type returns the type of a field inside parent, which is "" at the top of a
// result. It returns "" when the field holds none of the tool's types.
func (n Namer) Type(parent, field string) scenario.EntityType {
	if i := slices.IndexFunc(n.types, func(t scenario.EntityType) bool { return t.Name() == field }); i >= 0 {
		return n.types[i]
	}
	if len(n.types) == 0 {
		return ""
	}
	name := phrase(field)
	if t := n.longestEnding(name); t != "" || name == "" {
		return t
	}
	owner := phrase(parent)
	wrapped := owner == "" || slices.Contains(fields().Wrappers, owner)
	if t := n.longestEnding(owner + " " + name); t != "" || !wrapped && !strings.Contains(n.tool, " "+owner+" ") {
		return t
	}
	// A bare "id" belongs to what the tool is named after, or else to the one thing it yields.
	var yielded []scenario.EntityType
	for i, full := range n.phrases {
		noun, ok := strings.CutSuffix(full, " "+name)
		if ok && wrapped && strings.HasSuffix(n.tool, " "+noun+" ") {
			return n.types[i]
		}
		if ok && i < n.yields && !n.types[i].Shared() {
			yielded = append(yielded, n.types[i])
		}
	}
	if len(yielded) == 1 {
		return yielded[0]
	}
	return ""
}

func (n Namer) longestEnding(name string) (best scenario.EntityType) {
	length := 0
	for i, t := range n.types {
		for _, ending := range n.endings[i] {
			if len(ending) > length && endsWith(name, ending) {
				best, length = t, len(ending)
			}
		}
	}
	return best
}

// ProseRank is 0 for a field that does not hold running text, and higher the
// likelier the field is to be a result's main text.
func ProseRank(field string) int {
	name, prose := phrase(field), fields().Prose
	if i := slices.IndexFunc(prose, func(word string) bool { return endsWith(name, word) }); i >= 0 {
		return len(prose) - i
	}
	return 0
}
