package sim

import "slices"

// request is a clause read as asking for a tool.
type request struct {
	clause
	tool  *tool
	score float64
	// complete is true when the clause says the tool's whole name, and
	// imperative when it opens with the verb.
	complete, imperative bool
	// addressed is true when the verb follows a word that addresses the reader.
	addressed bool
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
	return slices.DeleteFunc(found, func(r request) bool { return r.score < highest && !r.imperative && (!r.complete || !r.addressed) })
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
