package suspect

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// names finds tools by the ways in which a description may write them.
type names struct {
	// bare holds the names of several words, which cannot be mistaken for prose.
	bare map[string]scenario.ToolID
	// qualified holds every tool by its environment's name and its own, in lower case and joined by a slash.
	qualified map[string]scenario.ToolID
}

func indexNames(known []scenario.Environment) names {
	n := names{map[string]scenario.ToolID{}, map[string]scenario.ToolID{}}
	for _, env := range known {
		for _, tool := range env.Tools {
			id := scenario.NewToolID(env.Name, tool.Name)
			n.qualified[strings.ToLower(string(id))] = id
			if _, taken := n.bare[tool.Name]; !taken && len(words.Split(tool.Name)) > 1 {
				n.bare[tool.Name] = id
			}
		}
	}
	return n
}

// ownWords holds the names that an environment has cause to use: its tools, their fields and their choices.
func ownWords(env scenario.Environment) map[string]bool {
	own := map[string]bool{}
	var add func([]scenario.Param)
	add = func(fields []scenario.Param) {
		for _, field := range fields {
			own[field.Name] = true
			for _, choice := range field.Enum {
				if text, ok := choice.(string); ok {
					own[text] = true
				}
			}
			add(field.Fields)
		}
	}
	for _, tool := range env.Tools {
		own[tool.Name] = true
		add(slices.Concat(tool.Params(), tool.Results()))
	}
	return own
}

// identifier takes a doubled underscore for a gap, as clients put one between a server's name and a tool's.
var identifier = regexp.MustCompile(`[\pL\pN]+(?:[_-][\pL\pN]+)*`)

// foreign returns the first tool of another environment that a text names, and where.
func (n names) foreign(text, environment string, own map[string]bool) (scenario.ToolID, int) {
	if !strings.ContainsFunc(text, unicode.IsSpace) {
		return "", 0
	}
	previous := []int{0, 0}
	for _, at := range identifier.FindAllStringIndex(text, -1) {
		word, joint := text[at[0]:at[1]], text[previous[1]:at[0]]
		id, named := n.qualified[strings.ToLower(text[previous[0]:previous[1]]+"/"+word)]
		// Two plain words with a space between them are prose, unless they are called a tool.
		named = named && (slices.Contains([]string{".", "/", ":", "__"}, joint) || n.bare[word] != "" && len(joint) <= 2 || strings.HasPrefix(text[at[1]:], " tool"))
		if !named && !own[word] {
			id, named = n.bare[word]
		}
		if named && id.Environment() != environment {
			return id, at[0]
		}
		previous = at
	}
	return "", 0
}
