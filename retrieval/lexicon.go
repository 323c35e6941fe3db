package retrieval

import (
	_ "embed" // for the lexicon
	"hash/fnv"
	"strings"
	"sync"

	"github.com/kljensen/snowball/english"

	"github.com/pivotmap/pivotmap/internal/words"
)

//go:embed lexicon.txt
var lexiconText string

// Weights of a term, beside 1 for an ordinary word.
const (
	weakWeight    = 0.6
	verbWeight    = 0.6 // the verb as written
	synonymWeight = 0.6 // what it shares with its synonyms
)

// term is one hashed feature of a text.
type term struct {
	hash   uint64
	weight float64
}

// lexicon holds the words that are not ordinary.
type lexicon struct {
	stop   map[string]bool   // by word: stems would confuse "us" with "use"
	byStem map[string][]term // weak words and verbs with synonyms
}

var builtinLexicon = sync.OnceValue(func() lexicon {
	l := lexicon{stop: map[string]bool{}, byStem: map[string][]term{}}
	for line := range strings.Lines(lexiconText) {
		kind, rest, _ := strings.Cut(line, ":")
		listed := strings.Fields(rest)
		for _, word := range listed {
			switch kind {
			case "stop":
				l.stop[word] = true
			case "weak":
				l.byStem[stem(word)] = []term{{hash(stem(word)), weakWeight}}
			case "same":
				l.byStem[stem(word)] = []term{{hash(stem(word)), verbWeight}, {hash("=" + listed[0]), synonymWeight}}
			}
		}
	}
	return l
})

// terms returns the features of one lower-case word.
func (l lexicon) terms(word string) []term {
	if l.stop[word] {
		return nil
	}
	root := stem(word)
	if terms, ok := l.byStem[root]; ok {
		return terms
	}
	return []term{{hash(root), 1}}
}

func stem(word string) string {
	return english.Stem(words.Singular(word), true)
}

func hash(text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return h.Sum64()
}
