package sim

import (
	"slices"
	"strings"
	"unicode"
)

func bestMatch(c clause, tools []*tool) request {
	c, where := withoutService(c, tools)
	said := c.words
	for _, m := range c.values {
		// A tool may be asked for by its name, and "the invoice you just found" names a thing.
		if said = append(slices.Clip(said), m.pointer...); !m.quoted && strings.Contains(m.text, "_") {
			said = append(said, stems(m.text)...)
		}
	}
	var best request
	for _, t := range tools {
		for _, r := range []request{match(c, said, t, where), described(c, t, where)} {
			if r.score > best.score {
				best = r
			}
		}
	}
	return best
}

// place is the service that a clause names, and the words that name it.
type place struct {
	// tool is any one of the service's.
	tool  *tool
	words []string
}

// withoutService takes "in Payments" off the end of a clause, so that the
// service's words are not taken for a tool's.
func withoutService(c clause, tools []*tool) (clause, place) {
	for i, word := range slices.Backward(c.words) {
		if word != "in" && word != "on" {
			continue
		}
		before, after := c.cut(i)
		t := serviceNamed(after, tools)
		if t == nil {
			continue
		}
		versioned := len(after.values) == 1 && unicode.IsDigit(rune(t.serviceKey[len(t.serviceKey)-1]))
		if i > 0 && (len(after.values) == 0 || versioned) {
			c = before
		}
		return c, place{t, after.words}
	}
	return c, place{}
}

// serviceNamed returns a tool of the service whose name opens the clause, the longest name winning, or nil.
func serviceNamed(c clause, tools []*tool) *tool {
	spelled := strings.Join(c.words, "")
	for _, m := range c.values {
		spelled += strings.Join(stems(m.text), "") // a version may end the name
	}
	var found *tool
	for _, t := range tools {
		if t.servedBy(spelled) && (found == nil || len(t.serviceKey) > len(found.serviceKey)) {
			found = t
		}
	}
	return found
}

// match scores how well the words ask for the tool. The score is 0 when they do not.
func match(c clause, said []string, t *tool, where place) request {
	verbAt := verbPlace(said, t)
	if verbAt < 0 || negated(said, verbAt) {
		return request{}
	}
	inService := where.tool != nil && sameService(t, where.tool)
	hits, misses := nameFit(said, t, where)
	r := request{clause: c, tool: t, complete: misses == 0}
	if t.verb == "" && verbAt > 0 && english().groupOf[said[verbAt-1]] != nil {
		verbAt-- // "get the directory tree"
	}
	// "I run the team" is no order.
	leads := !slices.ContainsFunc(said[:verbAt], func(word string) bool { return !english().LeadIns[word] }) && last(said[:verbAt]) != "i"
	// "Pay 50 to DE89" names nothing but values.
	terse := leads && t.kind() != reads && len(c.values) > 0 && len(withoutSmall(said[verbAt:])) == 1
	if hits <= misses && !terse && (!inService || t.verb == "") {
		return request{}
	}
	r.imperative = leads && (r.complete && hits >= 1 || hits >= 1.5)
	r.addressed = t.verb == "" && (said[0] == "use" || verbAt == 0) || english().LeadIns.hasAny(said[:verbAt]) && said[verbAt-1] != "i" || english().Addressed.hasAny(said[:verbAt])
	r.score = 1 + hits - 1.5*misses + weight(r.imperative, 0.5) + weight(inService, 3) + r.detailFit() +
		weight(placeOf(withoutSmall(said), withoutSmall(t.nameWords)) >= 0, 1.2) +
		weight(len(t.serviceWords) > 0 && placeOf(said, t.serviceWords) >= 0, 0.5)
	r.score = max(r.score, 0.01)
	return r
}

// described matches an order to a tool whose name says little: one that
// repeats how its description opens, or that holds a statement for it to run.
func described(c clause, t *tool, where place) request {
	if len(t.summary) == 0 || where.tool != nil && !sameService(t, where.tool) || where.tool == nil && t.serviceKey != t.summary[0] {
		return request{}
	}
	said, r := withoutSmall(c.words), request{clause: c, tool: t, complete: true}
	at, same := slices.Index(said, t.summary[0]), 0
	for at >= 0 && same < min(len(said)-at, len(t.summary)) && said[at+same] == t.summary[same] {
		same++
	}
	if sql := placeOf(said, []string{"run", "sql"}); sql >= 0 && len(c.values) > 0 && (slices.Contains(t.nameWords, "sql") || last(t.nameWords) == "query") {
		keyword, _, _ := strings.Cut(strings.ToLower(c.values[0].text), " ")
		at, same = sql, 5+int(weight(slices.Contains(t.about(), keyword), 1))
	}
	if same < 2 || negated(said, at) {
		return request{}
	}
	before := said[:at]
	r.imperative = !slices.ContainsFunc(before, func(word string) bool { return !english().LeadIns[word] })
	r.addressed = english().LeadIns.hasAny(c.words[:max(0, slices.Index(c.words, said[at]))]) || english().Addressed.hasAny(before)
	r.score = 4.4 + 0.8*float64(same) + r.detailFit()
	return r
}

func withoutSmall(list []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(word string) bool { return english().Small[word] })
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
func nameFit(said []string, t *tool, where place) (hits, misses float64) {
	for i, word := range t.nameWords {
		switch {
		case slices.Contains(t.nameWords[:i], word):
		case slices.Contains(said, word):
			hits += 1 - weight(english().Small[word], 0.8)
		case word == t.verb || related(english().Nouns, word, said):
			hits += 0.6
		case !english().Small[word] && !slices.Contains(where.words, word):
			misses++
		}
	}
	return hits, misses
}

// detailFit tells apart tools with like names, by their parameters and descriptions.
func (r request) detailFit() float64 {
	fit := 0.0
	for _, p := range r.tool.params() {
		labelled := slices.ContainsFunc(r.values, func(m mention) bool {
			return labelFit(m.label, stems(p.Name)) > 0 || last(m.label) == "for" && english().Queries[last(stems(p.Name))]
		})
		fit += weight(labelled, 0.15) - weight(p.Required && !labelled, 0.3)
	}
	fit -= weight(len(r.values) > 0 && len(r.tool.params()) == 0, 0.6)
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
