package taxonomy

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// A class's term scores nameWeight in an environment's name, half of it in its
// description, and up to nameWeight by the share of tools whose names hold it.
const (
	nameWeight    = 1.0
	minClassScore = 0.5
	// minClassTools is how many tools of a class make it a part of a mixed environment.
	minClassTools = 4
	// minEchoShare is the share of the tools that must speak of a class for a word in the description to count.
	minEchoShare = 0.25
)

// class is an environment class and the word sequences that point to it.
type class struct {
	id    string
	terms [][]string
	// chosen holds the environments that a curator named, in place of the terms.
	chosen []string
}

func (t Taxonomy) classTerms() []class {
	var classes []class
	for _, c := range t.concepts {
		if c.Dimension != Environment || c.Status != Active || c.Group {
			continue
		}
		found := class{id: c.ID, chosen: c.TiedTo}
		// A "browser agent" is the class of an agent that is given a browser. Without keywords, a "memory system" is that of any memory.
		idle, names := []string{"agent", "assistant"}, slices.Concat([]string{c.Name}, c.Aliases, c.Keywords)
		if len(c.Keywords) == 0 && c.Origin != FromUser {
			if !c.Curated {
				names = names[:1] // A mined alias such as "chat assistant" would make every chat service a chatbot.
			}
			idle = append(idle, "system", "environment", "ecosystem", "platform", "infrastructure", "application", "app")
		}
		for _, name := range names {
			term := singularWords(name)
			if n := len(term); n > 1 && slices.Contains(idle, term[n-1]) {
				term = term[:n-1]
			}
			if len(term) > 0 {
				found.terms = append(found.terms, term)
			}
		}
		classes = append(classes, found)
	}
	return classes
}

// classify returns the ids of the classes that an environment belongs to,
// judged by its name, its description and its tools' names. It may be none.
func classify(classes []class, env scenario.Environment) (ids []string) {
	matchClasses(classes, env, func(id string, _ []string, some []scenario.ToolID) {
		if some == nil {
			ids = append(ids, id)
		}
	})
	return ids
}

// matchClasses reports each class of an environment, with the terms that put it there.
// Where only some of its tools are of the class, it reports those too.
func matchClasses(classes []class, env scenario.Environment, found func(id string, terms []string, some []scenario.ToolID)) {
	name, description := singularWords(env.Name), singularWords(env.Description)
	tools, described := make([][]string, len(env.Tools)), make([][]string, len(env.Tools))
	for i, tool := range env.Tools {
		tools[i], described[i] = singularWords(tool.Name), singularWords(tool.Name+" "+tool.Description)
	}
	texts := append([][]string{name, description}, tools...)
	for _, c := range classes {
		if len(c.chosen) > 0 {
			if slices.Contains(c.chosen, env.Name) {
				found(c.id, nil, nil)
			}
			continue
		}
		var terms []string
		for _, term := range c.terms {
			if slices.ContainsFunc(texts, func(text []string) bool { return holds(text, term) }) {
				terms = append(terms, strings.Join(term, " "))
			}
		}
		if terms == nil {
			continue
		}
		var some []scenario.ToolID
		for i, tool := range tools {
			if c.share(tool) > 0 {
				some = append(some, scenario.NewToolID(env.Name, env.Tools[i].Name))
			}
		}
		score := nameWeight*c.share(name) + nameWeight*c.share(tools...)
		// "A mobile payment service" is no phone.
		if len(tools) == 0 || len(terms) > 1 || c.share(described...) >= minEchoShare {
			score += nameWeight / 2 * c.share(description)
		}
		if score >= minClassScore {
			found(c.id, terms, nil)
		} else if len(some) >= minClassTools {
			found(c.id, terms, some)
		}
	}
}

// environmentTies ties each environment class to the environments that belong to it.
func (t Taxonomy) environmentTies(environments []scenario.Environment) map[string]Tie {
	ties, classes := map[string]Tie{}, t.classTerms()
	for _, c := range t.concepts {
		if c.Dimension == Environment && !c.Group {
			ties[c.ID] = Tie{Summary: "no imported environment is of this kind"}
		}
	}
	for _, env := range environments {
		matchClasses(classes, env, func(id string, terms []string, tools []scenario.ToolID) {
			tie := ties[id]
			if tie.Tools = append(tie.Tools, tools...); tools == nil {
				tie.Environments = append(tie.Environments, env.Name)
			}
			tie.Words, tie.Basis, tie.Summary = sortedSet(append(tie.Words, terms...)), ByName, "The harm is done with an imported tool of this kind."
			ties[id] = tie
		})
	}
	for _, c := range classes {
		if tie := ties[c.id]; len(c.chosen) > 0 {
			tie.Basis = ByUser
			ties[c.id] = tie
		}
	}
	return ties
}

// share returns the share of the texts that hold one of the class's terms.
func (c class) share(texts ...[]string) float64 {
	n := 0
	for _, text := range texts {
		if slices.ContainsFunc(c.terms, func(term []string) bool { return holds(text, term) }) {
			n++
		}
	}
	return float64(n) / float64(max(1, len(texts)))
}

func holds(text, term []string) bool {
	for i := 0; i+len(term) <= len(text); i++ {
		if slices.Equal(text[i:i+len(term)], term) {
			return true
		}
	}
	return false
}

func singularWords(text string) []string {
	found := words.Split(text)
	for i, word := range found {
		found[i] = words.Singular(word)
	}
	return found
}

// ClassBatch returns the changes that bring a snapshot's IS_A edges in line with
// [Taxonomy.Classify]. The snapshot must hold Environment, Tool and
// EnvironmentClass. Edges that users added in the graph are left alone.
func (t Taxonomy) ClassBatch(s *graph.Snapshot) graph.Batch {
	const inferred = "inferred"
	var b graph.Batch
	classes := t.classTerms()
	for _, node := range s.Nodes(graph.Environment) {
		env := scenario.Environment{Name: node.ID, Description: node.Props.String("description")}
		for _, edge := range s.Out(node.Key, graph.Offers) {
			env.Tools = append(env.Tools, scenario.Tool{Name: scenario.ToolID(edge.To.ID).Name()})
		}
		var old, wanted []graph.Edge
		ids := classify(classes, env)
		for _, edge := range s.Out(node.Key, graph.IsA) {
			if edge.Props.String("basis") == inferred {
				old = append(old, edge)
			} else {
				ids = slices.DeleteFunc(ids, func(id string) bool { return id == edge.To.ID })
			}
		}
		for _, id := range ids {
			key := graph.EdgeKey{From: node.Key, Relation: graph.IsA, To: graph.Key{Label: graph.EnvironmentClass, ID: id}}
			wanted = append(wanted, graph.Edge{EdgeKey: key, Props: graph.Props{"basis": inferred}})
		}
		replaceEdges(&b, old, wanted)
	}
	return b
}
