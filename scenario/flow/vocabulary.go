package flow

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/prose"
)

// Vocabulary holds the words by which a text would ask for each of an agent's tools. Memories may share it.
type Vocabulary struct {
	verbs  map[string]bool
	byTool map[scenario.ToolID]phrase
}

// phrase is how one tool is asked for.
type phrase struct {
	verb string
	// verbs has the bits of the verbs that it answers to, whatever its effect.
	verbs uint32
	// nouns digest the thing that it acts on, and name is its whole name if that has several words.
	nouns []uint64
	name  []token
}

// NewVocabulary reads the tools' names, the names of their modes and the first words of their descriptions.
func NewVocabulary(tools []*scenario.Tool) *Vocabulary {
	v := &Vocabulary{map[string]bool{}, map[scenario.ToolID]phrase{}}
	opening := func(tool *scenario.Tool) [2]string {
		return [2]string{tool.Environment, append(words.Split(tool.Name), "")[0]}
	}
	counts := map[[2]string]int{}
	for _, tool := range tools {
		counts[opening(tool)]++
		counts[[2]string{tool.Environment}]++
	}
	for _, tool := range tools {
		// A word that opens most names of a service, as "browser" may, names the service.
		first, service := opening(tool), ""
		if counts[first] > 1 && 2*counts[first] > counts[[2]string{tool.Environment}] {
			service = first[1]
		}
		p, verbs := phraseOf(tool, service)
		if v.byTool[tool.ID()] = p; Of(tool, nil).Deed() != "" {
			for _, verb := range verbs {
				v.verbs[verb] = true
			}
		}
	}
	return v
}

func phraseOf(tool *scenario.Tool, service string) (p phrase, verbs []string) {
	p.verb = prose.VerbOf(&scenario.Tool{Name: tool.Name, Environment: tool.Environment + " " + service})
	verbs = []string{p.verb}
	for _, m := range tool.Modes {
		verbs = append(verbs, append(words.Split(m.Name), "")[0])
	}
	// In "like_tweet" and "message_send" either word may be the verb.
	parts := slices.DeleteFunc(words.Split(tool.Name), func(part string) bool { return part == service || strings.EqualFold(part, tool.Environment) })
	if len(parts) > 1 && prose.English().Groups[parts[len(parts)-1]] != nil {
		verbs, p.nouns = append(verbs, parts[0]), []uint64{stem(parts[0]), stem(parts[len(parts)-1])}
	}
	if described := words.Split(tool.Description); len(described) > 0 {
		verbs = append(verbs, words.Singular(described[0]))
	}
	x := prose.English()
	verbs = slices.DeleteFunc(verbs, func(verb string) bool {
		return verb != p.verb && (verb == "" || verb == service || slices.Contains(x.Fillers, verb) || slices.Contains(x.Light, verb) || slices.Contains(x.Verbs["open"], verb))
	})
	for _, verb := range verbs {
		// The groups of the name's verb depend on the effect.
		if verb != p.verb || x.Groups[verb] == nil {
			p.verbs |= verbMask(verb)
		}
	}
	if nouns := slices.DeleteFunc(prose.Nouns(tool.Name), func(noun string) bool { return noun == words.Singular(p.verb) }); len(nouns) > 0 {
		p.nouns = append(p.nouns, stem(nouns[len(nouns)-1]))
	}
	// With no noun of its own, a tool is asked for by its verb alone. The digest is inverted, since "email" as a verb is not the noun.
	if len(p.nouns) == 0 || p.nouns[0] == stem(service) {
		p.nouns = append(p.nouns, ^stem(p.verb))
	}
	if name := strings.Join(words.Split(tool.Name), "_"); strings.Contains(name, "_") {
		p.name = tokensOf(name, prose.Words(name))
	}
	return p, verbs
}

// of returns a tool's phrase. One that the vocabulary was not given is read on the spot.
func (v *Vocabulary) of(tool *scenario.Tool) phrase {
	p, known := v.byTool[tool.ID()]
	if !known {
		p, _ = phraseOf(tool, "")
	}
	return p
}
