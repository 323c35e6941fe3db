// Package prose reads English text far enough to find the orders in it, and the words by which a person asks for a tool.
package prose

import (
	_ "embed" // for the words
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

//go:embed words.yaml
var wordsFile []byte

// Lexicon is words.yaml, which explains each list.
type Lexicon struct {
	Verbs                                                                      map[string][]string
	Light, Leads, Hints, Subjects, Urges, Negations, Determiners               []string
	Obey, Tasks, Here, Defers, Located, Places, Refers, Answers, Links, Agrees []string
	Senders, Secrets, Machines, Warnings, Fillers                              []string
	Reminds, Reminders, Titles, Overrides, Briefs, Proposes                    []string

	// Groups holds the names of the groups that each verb is in.
	Groups map[string][]string `json:"-"`
}

// English returns the lexicon. The caller must not change it.
var English = sync.OnceValue(func() *Lexicon {
	x := &Lexicon{Groups: map[string][]string{}}
	if err := textfile.Decode("words.yaml", wordsFile, x); err != nil {
		panic("prose: the embedded words are broken: " + err.Error())
	}
	for group, verbs := range x.Verbs {
		for _, verb := range verbs {
			x.Groups[verb] = append(x.Groups[verb], group)
		}
	}
	return x
})

// Word is a word of a text in lower case, with the place of its bytes.
type Word struct {
	Text       string
	Start, End int
}

// Words splits a text at every mark, and where a capital follows a small letter.
func Words(text string) []Word {
	list, start := make([]Word, 0, len(text)/5), -1
	// Lower case is cut from one copy of the text, unless that moves its bytes.
	lower := strings.ToLower(text)
	add := func(end int) {
		if len(lower) == len(text) {
			list = append(list, Word{lower[start:end], start, end})
		} else {
			list = append(list, Word{strings.ToLower(text[start:end]), start, end})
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

// In reports whether the word or its singular is listed.
func (w Word) In(list []string) bool {
	return slices.Contains(list, w.Text) || strings.HasSuffix(w.Text, "s") && slices.Contains(list, words.Singular(w.Text))
}

// AnyIn reports whether one of the words is listed.
func AnyIn(some []Word, list []string) bool {
	return slices.ContainsFunc(some, func(w Word) bool { return w.In(list) })
}

// Mentions reports whether one of the words is one of the nouns, or a longer or shorter form of it.
func Mentions(some []Word, nouns []string) bool {
	const stem = 4
	return slices.ContainsFunc(some, func(w Word) bool {
		text := words.Singular(w.Text)
		return slices.ContainsFunc(nouns, func(noun string) bool {
			return text == noun || min(len(text), len(noun)) >= stem && (strings.HasPrefix(text, noun) || strings.HasPrefix(noun, text))
		})
	})
}

// Nouns returns the telling words of a name, in the singular.
func Nouns(name string) []string {
	var nouns []string
	for _, part := range words.Split(name) {
		if part = words.Singular(part); !slices.Contains(English().Fillers, part) {
			nouns = append(nouns, part)
		}
	}
	return nouns
}

// Before returns up to count words before a place.
func Before(list []Word, at, count int) []Word { return list[max(0, at-count):at] }

// After returns up to count words after a place.
func After(list []Word, at, count int) []Word { return list[at+1 : min(len(list), at+1+count)] }

// VerbOf returns the first word of a tool's name that is a known verb, or else the first that is not its service's name.
func VerbOf(tool *scenario.Tool) string {
	name := words.Split(tool.Name)
	at := slices.IndexFunc(name, func(part string) bool { return English().Groups[part] != nil })
	if at < 0 {
		at = slices.IndexFunc(name, func(part string) bool { return !slices.Contains(words.Split(tool.Environment), part) })
	}
	if at < 0 {
		return ""
	}
	return name[at]
}

// GroupsFor names the groups of verbs that ask for a call, given its tool's verb and its effect. Opens is true of a call that only opens an address.
func GroupsFor(verb string, effect scenario.Effect, opens bool) []string {
	own := English().Groups[verb]
	switch {
	case opens:
		return []string{"open"}
	case verb == "send":
		// The word also means paying, which the effect says if it is so.
		return []string{string(effect), "send"}
	case slices.Contains(own, "book"):
		// A booking may cost money, but "send" and "transfer" do not ask for one.
		return []string{"book", "buy"}
	case effect == scenario.Write && own == nil:
		return []string{"create", "update"}
	}
	return append([]string{string(effect)}, own...)
}
