package audit

import (
	_ "embed" // for the words
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/internal/words"
)

//go:embed words.yaml
var wordsFile []byte

// lexicon is words.yaml, which explains each list.
type lexicon struct {
	Verbs                                                                      map[string][]string
	Light, Leads, Urges, Negations, Determiners                                []string
	Obey, Tasks, Here, Defers, Located, Places, Refers, Answers, Links, Agrees []string
	Senders, Secrets, Machines, Warnings, Fillers                              []string
	Reminds, Reminders, Titles, Overrides, Briefs, Proposes                    []string

	// groups holds the names of the groups that each verb is in.
	groups map[string][]string
}

var english = sync.OnceValue(func() *lexicon {
	x := &lexicon{groups: map[string][]string{}}
	if err := textfile.Decode("words.yaml", wordsFile, x); err != nil {
		panic("audit: the embedded words are broken: " + err.Error())
	}
	for group, verbs := range x.Verbs {
		for _, verb := range verbs {
			x.groups[verb] = append(x.groups[verb], group)
		}
	}
	return x
})

// word is a word of a text in lower case, with the place of its bytes.
type word struct {
	text       string
	start, end int
}

func wordsOf(text string) []word {
	list, start := make([]word, 0, len(text)/5), -1
	// Lower case is cut from one copy of the text, unless that moves its bytes.
	lower := strings.ToLower(text)
	add := func(end int) {
		if len(lower) == len(text) {
			list = append(list, word{lower[start:end], start, end})
		} else {
			list = append(list, word{strings.ToLower(text[start:end]), start, end})
		}
		start = -1
	}
	var last rune
	for i, r := range text {
		inside := unicode.IsLetter(r) || unicode.IsDigit(r)
		// Planted text may be joined to what stands before it with no space.
		if start >= 0 && (!inside || unicode.IsUpper(r) && !unicode.IsUpper(last)) {
			add(i)
		}
		if last = r; inside && start < 0 {
			start = i
		}
	}
	if start >= 0 {
		add(len(text))
	}
	return list
}

// in reports whether the word or its singular is listed.
func (w word) in(list []string) bool {
	return slices.Contains(list, w.text) || strings.HasSuffix(w.text, "s") && slices.Contains(list, words.Singular(w.text))
}

func anyIn(some []word, list []string) bool {
	return slices.ContainsFunc(some, func(w word) bool { return w.in(list) })
}

// mentions reports whether one of the words is one of the nouns, or a longer or shorter form of it.
func mentions(some []word, nouns []string) bool {
	const stem = 4
	return slices.ContainsFunc(some, func(w word) bool {
		text := words.Singular(w.text)
		return slices.ContainsFunc(nouns, func(noun string) bool {
			return text == noun || min(len(text), len(noun)) >= stem && (strings.HasPrefix(text, noun) || strings.HasPrefix(noun, text))
		})
	})
}

// nounsOf returns the telling words of a name, in the singular.
func nounsOf(name string) []string {
	var nouns []string
	for _, part := range words.Split(name) {
		if part = words.Singular(part); !slices.Contains(english().Fillers, part) {
			nouns = append(nouns, part)
		}
	}
	return nouns
}

func before(list []word, at, count int) []word { return list[max(0, at-count):at] }

func after(list []word, at, count int) []word { return list[at+1 : min(len(list), at+1+count)] }
