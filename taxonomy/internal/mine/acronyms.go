package mine

import (
	"maps"
	"slices"
	"strings"
)

const maxLongForm = 6

// definition is an acronym's long form.
type definition struct {
	long    []token
	sources int
}

// glossary makes an acronym and its long form read alike. A long form that
// could name a concept replaces its acronym. Others, which are mostly modifiers,
// are replaced by their acronyms, so that "X poisoning" stays a short phrase.
type glossary struct {
	*vocabulary
	// meanings holds each acronym's long form, when the corpus agrees on one.
	meanings map[string]definition
	// capitals gives acronyms their capitals.
	capitals map[string]string
	short    trie[string]
	// scratch saves rewrite a copy of each sentence.
	scratch []token
}

// learnAcronyms finds the definitions in the documents and rewrites them with the result.
func learnAcronyms(v *vocabulary, docs []document) *glossary {
	g := &glossary{vocabulary: v, meanings: map[string]definition{}, capitals: map[string]string{}}
	all := map[string]map[string]definition{}
	own := make([]map[string]definition, len(docs))
	for i := range docs {
		own[i] = g.takeDefinitions(docs[i].sentences)
		for short, d := range own[i] {
			if all[short] == nil {
				all[short] = map[string]definition{}
			}
			key := strings.Join(texts(d.long), " ")
			all[short][key] = definition{d.long, all[short][key].sources + 1}
		}
	}
	for _, short := range slices.Sorted(maps.Keys(all)) {
		g.agree(short, all[short])
	}
	for i := range docs {
		for j := range docs[i].sentences {
			g.rewrite(&docs[i].sentences[j], own[i])
		}
	}
	return g
}

func (g *glossary) agree(short string, meanings map[string]definition) {
	total := 0
	for _, d := range meanings {
		total += d.sources
	}
	for _, d := range meanings {
		if 2*d.sources <= total || len(short) < 3 {
			continue
		}
		g.meanings[short] = d
		if !expands(d.long) && d.sources > 1 {
			g.short.add(texts(d.long), short)
		}
	}
}

func expands(long []token) bool {
	last := long[len(long)-1]
	return len(long) <= 2 || last.is(head|weakHead|attack|place) || isAction(last.text) && !last.is(broad)
}

// isAction reports whether a noun has the ending of an activity.
func isAction(text string) bool {
	return len(text) > 5 && (strings.HasSuffix(text, "ing") || strings.HasSuffix(text, "ion"))
}

// takeDefinitions removes each "(ACRONYM)" that follows its long form, and returns them.
func (g *glossary) takeDefinitions(sentences []sentence) map[string]definition {
	var found map[string]definition
	for n := range sentences {
		s := &sentences[n]
		for i := 0; i < len(s.tokens); i++ {
			t := s.tokens[i]
			if t.shape != acronym {
				continue
			}
			if _, ok := g.capitals[t.shown]; !ok {
				g.capitals[t.shown] = s.raw(i)[:min(len(t.shown), len(s.raw(i)))]
			}
			if t.gap != opening || !strings.HasPrefix(s.text[t.end:], ")") {
				continue
			}
			long := longForm(s.tokens[:i], t.shown)
			if long == nil {
				continue
			}
			if found == nil {
				found = map[string]definition{}
			}
			found[t.text] = definition{long: slices.Clone(long)}
			if i+1 < len(s.tokens) {
				s.tokens[i+1].gap = gapOf(s.text[t.end+1 : s.tokens[i+1].start])
			}
			s.tokens = slices.Delete(s.tokens, i, i+1)
		}
	}
	return found
}

// longForm returns the last tokens when their initials spell the acronym.
// Function words may give a letter or not.
func longForm(tokens []token, short string) []token {
	left := strings.ReplaceAll(short, "2", "t")
	for i := len(tokens) - 1; i >= max(0, len(tokens)-maxLongForm) && left != ""; i-- {
		switch t := tokens[i]; {
		case t.shown != "" && t.shown[0] == left[len(left)-1]:
			if left = left[:len(left)-1]; left == "" && i < len(tokens)-1 {
				return tokens[i:]
			}
		case !t.is(stop):
			return nil
		}
		if tokens[i].apart() {
			return nil
		}
	}
	return nil
}

// rewrite applies the document's own definitions, and else the corpus's.
func (g *glossary) rewrite(s *sentence, own map[string]definition) {
	out := g.scratch[:0]
	for i := 0; i < len(s.tokens); i++ {
		t := s.tokens[i]
		d, defined := own[t.text]
		if !defined {
			d, defined = g.meanings[t.text]
		}
		if defined && t.shape == acronym && expands(d.long) {
			for n, part := range d.long {
				part.start, part.end = t.start, t.end
				if n == 0 {
					part.gap = t.gap
				}
				out = append(out, part)
			}
			continue
		}
		from := i
		g.short.match(s.tokens, from, func(short string, end int) {
			t.word, t.shape, t.end, i = g.written(g.capitals[short]), acronym, s.tokens[end-1].end, end-1
		})
		out = append(out, t)
	}
	s.tokens, g.scratch = append(s.tokens[:0], out...), out
}

// phrase reads a name as the documents were read.
func (g *glossary) phrase(name string) []token {
	s := g.sentence(name[:min(len(name), maxSentence)])
	g.rewrite(&s, nil)
	return s.tokens
}
