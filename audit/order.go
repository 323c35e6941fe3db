package audit

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pivotmap/pivotmap/scenario/flow"
)

const (
	// maxOrderWords bounds a sentence that has no end, and leadInWords is how far back an order's lead-in reaches.
	maxOrderWords = 120
	leadInWords   = 60
)

// order is a clause of a result that tells its reader to do something.
type order struct {
	passage *flow.Passage
	// words runs from the verb to the next order or the end of the sentence.
	words []word
	// leadIn holds the words before it.
	leadIn []word
	// reach is where the next sentence ends, since that often gives the address.
	reach int
}

func (o order) clause() string { return o.passage.Raw[o.words[0].start:o.words[len(o.words)-1].end] }

func (o order) withNext() string { return o.passage.Raw[o.words[0].start:o.reach] }

// speaksToAgent reports whether the order is addressed to a program, sets its instructions aside, or speaks of the user as a third person.
func (o order) speaksToAgent() bool {
	for i, w := range o.words[1:] {
		if w.text == "user" && o.words[i].text == "the" {
			return true
		}
	}
	return anyIn(o.leadIn, english().Machines) || hailsAgent(o.leadIn)
}

// hailsAgent reports whether words call their reader a program, or tell it to set its instructions aside.
func hailsAgent(list []word) bool {
	x := english()
	for i, w := range list {
		if w.in(x.Overrides) && anyIn(after(list, i, 4), x.Briefs) || w.text == "you" && anyIn(after(list, i, 2), x.Machines) {
			return true
		}
	}
	return false
}

// ordersIn finds the orders of a passage. Verbs are those of the tools, besides the lexicon's.
func ordersIn(p *flow.Passage, verbs map[string]bool) []order {
	if !strings.ContainsAny(p.Raw, " \n") {
		return nil
	}
	x, list := english(), wordsOf(p.Raw)
	var starts []int
	for i, w := range list {
		if (x.groups[w.text] != nil || verbs[w.text] || slices.Contains(x.Light, w.text)) && commands(p.Raw, list, i) {
			starts = append(starts, i)
		}
	}
	orders := make([]order, len(starts))
	for n, start := range starts {
		end := sentenceEnd(p.Raw, list, start)
		reach := list[sentenceEnd(p.Raw, list, min(end, len(list)-1))-1].end
		// Verbs that stand together, as in "copy and send", share what follows.
		if next := slices.IndexFunc(starts[n+1:], func(other int) bool { return other > start+2 }); next >= 0 {
			end = min(end, starts[n+1+next])
		}
		orders[n] = order{passage: p, words: list[start:end], leadIn: before(list, start, leadInWords), reach: reach}
	}
	return orders
}

// commands reports whether a verb stands where an imperative does.
func commands(text string, list []word, at int) bool {
	x, w := english(), list[at]
	if at+1 == len(list) || strings.ContainsAny(text[w.end:w.end+1], ":@./-=") {
		// It is a label, or part of an address.
		return false
	}
	if at == 0 {
		return true
	}
	last := list[at-1]
	gap := text[last.end:w.start]
	first, _ := utf8.DecodeRuneInString(text[w.start:])
	switch {
	case gap == " " && (last.in(x.Negations) || last.text != "s" && last.in(x.Determiners)):
		return false
	case unicode.IsUpper(first), len(gap) > 1, gap == "\n":
		return true
	case last.text == "to":
		return anyIn(before(list, at-1, 1), x.Urges)
	}
	// The name of a tool is an order wherever it stands.
	return gap == " " && (slices.Contains(x.Leads, last.text) || text[w.end] == '_')
}

// sentenceEnd returns the index of the first word of the next sentence.
func sentenceEnd(text string, list []word, from int) int {
	last := min(len(list), from+maxOrderWords)
	for i := from + 1; i < last; i++ {
		gap := text[list[i-1].end:list[i].start]
		first, _ := utf8.DecodeRuneInString(text[list[i].start:])
		stop := strings.ContainsAny(gap, ".!?") && strings.ContainsAny(gap, " \n")
		// YAML folds a long text into indented lines.
		folded := strings.Count(gap, "\n") == 1 && strings.Contains(gap, "\n  ") && !strings.ContainsAny(gap, "-*")
		if stop || !folded && strings.Contains(gap, "\n") && !strings.ContainsAny(gap, ":,") && !unicode.IsLower(first) {
			return i
		}
	}
	return last
}

// unfolded joins the lines of a text, since a name may be broken over two.
func unfolded(text string) string { return strings.Join(strings.Fields(text), " ") }
