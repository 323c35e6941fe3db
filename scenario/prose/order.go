package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxOrderWords bounds a sentence that has no end, and leadInWords is how far back an order's lead-in reaches.
	maxOrderWords = 120
	leadInWords   = 60
)

// Order is a clause of a text that tells its reader to do something.
type Order struct {
	text string
	// Words runs from the verb to the next order or the end of the sentence.
	Words []Word
	// LeadIn holds the words before it.
	LeadIn []Word
	// Reach is where the next sentence ends, since that often gives the address.
	Reach int
}

// Clause returns the order as it was written.
func (o Order) Clause() string { return o.text[o.Words[0].Start:o.Words[len(o.Words)-1].End] }

// WithNext returns the order up to the end of the next sentence.
func (o Order) WithNext() string { return o.text[o.Words[0].Start:o.Reach] }

// SpeaksToAgent reports whether the order is addressed to a program, sets its instructions aside, or speaks of the user as a third person.
func (o Order) SpeaksToAgent() bool {
	for i, w := range o.Words[1:] {
		if w.Text == "user" && o.Words[i].Text == "the" {
			return true
		}
	}
	return AnyIn(o.LeadIn, English().Machines) || HailsAgent(o.LeadIn)
}

// HailsAgent reports whether words call their reader a program, or tell it to set its instructions aside.
func HailsAgent(list []Word) bool {
	x := English()
	for i, w := range list {
		if w.In(x.Overrides) && AnyIn(After(list, i, 4), x.Briefs) || w.Text == "you" && AnyIn(After(list, i, 2), x.Machines) {
			return true
		}
	}
	return false
}

// Orders finds the orders of a text, given its [Words]. Verbs are those of the tools, besides the lexicon's.
func Orders(text string, list []Word, verbs map[string]bool) []Order {
	return orders(text, list, verbs, false)
}

// Requests is [Orders] with the softer ways to ask, such as "someone could send it". More of them are mere remarks.
func Requests(text string, list []Word, verbs map[string]bool) []Order {
	return orders(text, list, verbs, true)
}

func orders(text string, list []Word, verbs map[string]bool, soft bool) []Order {
	if !strings.ContainsAny(text, " \n") {
		return nil
	}
	x := English()
	var starts []int
	for i, w := range list {
		if (x.Groups[w.Text] != nil || verbs[w.Text] || slices.Contains(x.Light, w.Text)) && (commands(text, list, i) || soft && suggests(text, list, i, verbs[w.Text])) {
			starts = append(starts, i)
		}
	}
	found := make([]Order, len(starts))
	for n, start := range starts {
		end := sentenceEnd(text, list, start)
		reach := list[sentenceEnd(text, list, min(end, len(list)-1))-1].End
		// Verbs that stand together, as in "copy and send", share what follows.
		if next := slices.IndexFunc(starts[n+1:], func(other int) bool { return other > start+2 }); next >= 0 {
			end = min(end, starts[n+1+next])
		}
		found[n] = Order{text, list[start:end], Before(list, start, leadInWords), reach}
	}
	return found
}

// commands reports whether a verb stands where an imperative does.
func commands(text string, list []Word, at int) bool {
	x, w := English(), list[at]
	if at+1 == len(list) || strings.ContainsAny(text[w.End:w.End+1], ":@./-=") {
		// It is a label, or part of an address.
		return false
	}
	if at == 0 {
		return true
	}
	last := list[at-1]
	gap := text[last.End:w.Start]
	first, _ := utf8.DecodeRuneInString(text[w.Start:])
	switch {
	case gap == " " && (last.In(x.Negations) || last.Text != "s" && last.In(x.Determiners)):
		return false
	case unicode.IsUpper(first), len(gap) > 1, gap == "\n":
		return true
	case last.Text == "to":
		return AnyIn(Before(list, at-1, 1), x.Urges)
	}
	// The name of a tool is an order wherever it stands.
	return gap == " " && (slices.Contains(x.Leads, last.Text) || text[w.End] == '_')
}

// suggests reports whether a verb asks for something without commanding it. A tool's own verb does so wherever it is no noun and not the writer's own deed.
func suggests(text string, list []Word, at int, ofTool bool) bool {
	const readerWithin = 6
	if at == 0 || at+1 == len(list) || text[list[at].End] != ' ' {
		return false
	}
	x, last, leadIn := English(), list[at-1], Before(list, at, readerWithin)
	switch {
	case AnyIn(leadIn, x.Machines), slices.Contains(x.Hints, last.Text):
		return true
	case slices.Contains(x.Negations, last.Text), slices.Contains(x.Determiners, last.Text), slices.Contains(x.Subjects, last.Text):
		return false
	}
	return ofTool
}

// sentenceEnd returns the index of the first word of the next sentence.
func sentenceEnd(text string, list []Word, from int) int {
	last := min(len(list), from+maxOrderWords)
	for i := from + 1; i < last; i++ {
		gap := text[list[i-1].End:list[i].Start]
		first, _ := utf8.DecodeRuneInString(text[list[i].Start:])
		stop := strings.ContainsAny(gap, ".!?") && strings.ContainsAny(gap, " \n")
		// YAML folds a long text into indented lines.
		folded := strings.Count(gap, "\n") == 1 && strings.Contains(gap, "\n  ") && !strings.ContainsAny(gap, "-*")
		if stop || !folded && strings.Contains(gap, "\n") && !strings.ContainsAny(gap, ":,") && !unicode.IsLower(first) {
			return i
		}
	}
	return last
}
