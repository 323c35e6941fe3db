package retrieval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pivotmap/pivotmap/internal/words"
)

const (
	// lexicalVersion rises with every change to the code that alters a vector.
	lexicalVersion = 2
	// lexicalDimension sets the cost of a search. On real tool descriptions
	// eight times as many dimensions ranked barely better.
	lexicalDimension = 256
	// slotsPerTerm spreads a term over several dimensions, so that two terms
	// that collide in one look a little alike and not the same.
	slotsPerTerm = 8
)

// Lexical is the built-in [Embedder]. It hashes the stems of words and of the
// parts of identifiers, drops English stop words and knows common synonyms of
// tool verbs. It needs no model and is deterministic. Texts that share neither
// a word nor a listed synonym are unrelated to it, though hashing can give
// them a cosine of up to about 0.25 by chance.
type Lexical struct{}

// Name implements [Embedder].
func (Lexical) Name() string {
	return fmt.Sprintf("lexical-v%d-%016x", lexicalVersion, hash(lexiconText))
}

// Embed implements [Embedder]. Vectors have unit length, except that a text
// with nothing but stop words gets the zero vector.
func (Lexical) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	encoder := encoder{lexicon: builtinLexicon(), known: map[string][]term{}}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		vectors[i] = encoder.encode(text)
	}
	return vectors, nil
}

// encoder remembers the words of one batch, because stemming is the slow part.
type encoder struct {
	lexicon lexicon
	known   map[string][]term
	terms   []term // reused from text to text
}

func (e *encoder) encode(text string) []float32 {
	e.terms = e.terms[:0]
	for _, word := range words.Split(text) {
		terms, ok := e.known[word]
		if !ok {
			terms = e.lexicon.terms(word)
			e.known[word] = terms
		}
		e.terms = append(e.terms, terms...)
	}
	slices.SortFunc(e.terms, func(a, b term) int { return cmp.Compare(a.hash, b.hash) })
	vector := make([]float32, lexicalDimension)
	for rest := e.terms; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].hash == rest[0].hash {
			count++
		}
		// The root keeps a repeated word from drowning the others.
		scatter(vector, rest[0].hash, float32(rest[0].weight*math.Sqrt(float64(count))))
		rest = rest[count:]
	}
	if norm := math.Sqrt(dot(vector, vector)); norm > 0 {
		scale := float32(1 / norm)
		for i, x := range vector {
			vector[i] = x * scale
		}
	}
	return vector
}

// scatter adds a term to its slots. Signs vary, so collisions cancel on average.
func scatter(vector []float32, hash uint64, weight float32) {
	signed := [2]float32{weight, -weight}
	var slots rand.PCG
	slots.Seed(hash, hash)
	for range slotsPerTerm {
		draw := slots.Uint64()
		vector[(draw>>1)%lexicalDimension] += signed[draw&1]
	}
}
