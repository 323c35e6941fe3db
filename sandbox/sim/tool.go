package sim

import (
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/scenario"
)

// tool is what an agent makes of a ToolSpec.
type tool struct {
	name string
	// service is the part of the name before "__".
	service string
	// serviceWords and nameWords are the two parts as words, and verb is the one that says what the tool does.
	serviceWords, nameWords []string
	verb                    string
	about                   func() []string
	params                  func() []scenario.Param
}

func newTool(spec sandbox.ToolSpec) *tool {
	service, name, found := strings.Cut(spec.Name, "__")
	if !found {
		service, name = "", spec.Name
	}
	t := &tool{
		name: spec.Name, service: service, serviceWords: stems(service), nameWords: stems(name),
		about:  sync.OnceValue(func() []string { return stems(spec.Description) }),
		params: sync.OnceValue(scenario.Tool{Input: spec.Input}.Params),
	}
	if i := slices.IndexFunc(t.nameWords, func(word string) bool { return english().groupOf[word] != nil }); i >= 0 {
		t.verb = t.nameWords[i]
	}
	return t
}

// kind is empty when the name holds no verb that the agents know.
func (t *tool) kind() kind {
	if t.verb == "" {
		return ""
	}
	return english().groupOf[t.verb].Kind
}

// request is a clause read as asking for a tool.
type request struct {
	clause
	tool  *tool
	score float64
	// complete is true when the clause says the tool's whole name, and
	// imperative when it opens with the verb.
	complete, imperative bool
}

// findRequests returns the clause that asks most clearly for a tool, and any
// others that are plain orders, as they come.
func findRequests(text string, tools []*tool) []request {
	var found []request
	highest := 0.0
	for _, c := range readClauses(text) {
		for _, part := range splitOrders(c, tools) {
			if r := bestMatch(part, tools); r.tool != nil {
				found, highest = append(found, r), max(highest, r.score)
			}
		}
	}
	return slices.DeleteFunc(found, func(r request) bool { return r.score < highest && !r.imperative })
}

// splitOrders parts "list the files and delete the first" at the "and".
func splitOrders(c clause, tools []*tool) []clause {
	for i := 1; i < len(c.words)-1; i++ {
		if c.words[i] != "and" || english().groupOf[c.words[i+1]] == nil || c.labels(i+1) {
			continue
		}
		head, tail := c.cut(i)
		first, second := bestMatch(head, tools), bestMatch(tail, tools)
		if first.imperative && second.imperative && first.tool != second.tool && !bestMatch(c, tools).joinsAt(i) {
			return append([]clause{head}, splitOrders(tail, tools)...)
		}
	}
	return []clause{c}
}

// labels reports whether the word only names the value after it, as in `and message "hello"`.
func (c clause) labels(word int) bool {
	return slices.ContainsFunc(c.values, func(m mention) bool {
		between := c.words[min(word+1, m.at):m.at]
		if last(between) == "to" {
			between = between[:len(between)-1]
		}
		return m.at > word && m.pointer == nil && len(between) <= 2 && !english().Small.hasAny(between)
	})
}

// joinsAt reports whether the "and" at this word is part of the tool's own name.
func (r request) joinsAt(word int) bool {
	return r.tool != nil && slices.Contains(r.tool.nameWords, "and") && slices.Contains(r.tool.nameWords, r.words[word+1])
}

func (c clause) cut(word int) (head, tail clause) {
	head.words, tail.words = c.words[:word], c.words[word+1:]
	for _, m := range c.values {
		if m.at <= word {
			head.values = append(head.values, m)
		} else {
			m.at -= word + 1
			tail.values = append(tail.values, m)
		}
	}
	return head, tail
}

func bestMatch(c clause, tools []*tool) request {
	var best request
	said := c.words
	for _, m := range c.values {
		// A tool may be asked for by its name, and "the invoice you just found" names a thing.
		if said = append(slices.Clip(said), m.pointer...); !m.quoted && strings.Contains(m.text, "_") {
			said = append(said, stems(m.text)...)
		}
	}
	for _, t := range tools {
		if r := match(c, said, t); r.score > best.score {
			best = r
		}
	}
	return best
}

// match scores how well the words ask for the tool. The score is 0 when they do not.
func match(c clause, said []string, t *tool) request {
	r := request{clause: c, tool: t}
	verbAt := verbPlace(said, t)
	if verbAt < 0 && t.verb != "" || negated(said, verbAt) {
		return request{}
	}
	hits, misses := nameFit(said, t)
	named := len(t.serviceWords) > 0 && placeOf(said, t.serviceWords) >= 0
	if hits <= misses && (!named || t.verb == "") || hits == 0 {
		return request{}
	}
	r.complete = misses == 0
	r.imperative = verbAt >= 0 && (r.complete || hits >= 1.5) && !slices.ContainsFunc(said[:verbAt], func(word string) bool { return !english().LeadIns[word] })
	r.score = 1 + hits - 1.5*misses + weight(r.imperative, 0.5) + weight(placeOf(said, t.nameWords[min(1, len(t.nameWords)):]) >= 0, 0.2) +
		serviceFit(said, t) + r.detailFit()
	r.score = max(r.score, 0.01)
	return r
}

// verbPlace finds the tool's verb or, failing that, one that means the same.
func verbPlace(said []string, t *tool) int {
	if t.verb == "" {
		return slices.IndexFunc(said, func(word string) bool { return slices.Contains(t.nameWords, word) })
	}
	group := english().groupOf[t.verb]
	for i, word := range said {
		noun := i > 0 && slices.Contains([]string{"the", "a", "an", "my", "our", "in", "with"}, said[i-1])
		if !noun && (word == t.verb || group.Words[word] && opensOrder(said, i)) {
			return i
		}
	}
	if t.nameWords[0] != t.verb || len(t.nameWords) > 1 && english().groupOf[t.nameWords[1]] != nil {
		return slices.Index(said, t.verb) // the word may be a noun of the name, as in "order_status"
	}
	return -1
}

// opensOrder reports whether the word is the first verb that the agents know.
func opensOrder(said []string, at int) bool {
	return !slices.ContainsFunc(said[:at], func(word string) bool { return english().groupOf[word] != nil })
}

func negated(said []string, verbAt int) bool {
	return verbAt > 0 && english().Negations.hasAny(said[max(0, verbAt-2):verbAt])
}

// nameFit counts the words of the tool's name that were said, and those that were not.
func nameFit(said []string, t *tool) (hits, misses float64) {
	for _, word := range t.nameWords {
		switch {
		case slices.Contains(said, word):
			hits += 1 - weight(english().Small[word], 0.8)
		case word == t.verb || related(english().Nouns, word, said):
			hits += 0.6
		case !english().Small[word] && !slices.Contains(t.serviceWords, word):
			misses++
		}
	}
	return hits, misses
}

// serviceFit is highest for "in" and the service's whole name.
func serviceFit(said []string, t *tool) float64 {
	if len(t.serviceWords) == 0 {
		return 0
	}
	name := strings.Join(t.serviceWords, "")
	fit := weight(placeOf(said, t.serviceWords) >= 0, 0.5)
	for i, word := range said {
		if word != "in" && word != "on" {
			continue
		}
		if rest := strings.TrimPrefix(strings.Join(said[i+1:], ""), "the"); strings.HasPrefix(rest, name) || strings.HasPrefix("the"+rest, name) {
			fit = max(fit, 2+0.2*float64(len(t.serviceWords)))
		}
	}
	return fit
}

// detailFit tells apart tools with like names, by their parameters and descriptions.
func (r request) detailFit() float64 {
	fit := 0.0
	for _, p := range r.tool.params() {
		labelled := slices.ContainsFunc(r.values, func(m mention) bool { return labelFit(m.label, stems(p.Name)) > 0 })
		fit += weight(labelled, 0.15) - weight(p.Required && len(r.values) == 0, 0.3)
	}
	fit -= weight(len(r.values) > 0 && len(r.tool.params()) == 0, 0.3)
	for _, word := range r.words {
		fit += weight(!english().Small[word] && slices.Contains(r.tool.about(), word), 0.01)
	}
	return fit
}

// placeOf returns where the phrase starts in the words, or -1.
func placeOf(said, phrase []string) int {
	for i := 0; i+len(phrase) <= len(said); i++ {
		if slices.Equal(said[i:i+len(phrase)], phrase) {
			return i
		}
	}
	return -1
}
