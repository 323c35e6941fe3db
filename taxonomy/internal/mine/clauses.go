package mine

import (
	"slices"
	"strings"
)

// maxObjects is how many words after a verb are searched for the things that it harms.
const maxObjects = 24

var (
	determiners = strings.Fields("the a an their its s any other all your our his her these those")
	// linkers lead from one object to the next, or to examples of it.
	linkers     = strings.Fields("and or such as including like e g even")
	auxiliaries = strings.Fields("be is are was were been being can could may might get gets")
)

// objects returns the noun phrases that start at a token: one, or a list with its examples.
func objects(tokens []token, from int) (found []span) {
	start := from
	end := func(i int) {
		if i > start {
			found = append(found, span{start, i})
		}
		start = i
	}
	i := from
	for ; i < min(len(tokens), from+maxObjects); i++ {
		t := tokens[i]
		possessive := t.gap == otherMark && (t.shown == "s" || tokens[i-1].plural)
		example := slices.Contains(linkers, t.shown) || i > from && tokens[i-1].shown == "g"
		if t.apart() && !possessive {
			if end(i); i == from || t.gap == otherMark && !example {
				return found
			}
		}
		switch {
		case slices.Contains(linkers, t.shown):
			end(i)
			start = i + 1
		case slices.Contains(determiners, t.shown):
			if i > start && t.shown != "s" {
				return found // The words before it were a verb.
			}
		case t.is(stop|verb) && t.gap != hyphen && !strings.HasSuffix(t.shown, "ly"), i == start && i > from && (t.act != "" || loadThesaurus().byVerb[t.shown] != nil):
			end(i)
			return found
		}
	}
	end(i)
	return found
}

// subjectOf returns the words before a passive verb, as in "keys can be stolen".
func subjectOf(tokens []token, i int) (span, bool) {
	end := i
	for end > 0 && !tokens[end].apart() && (slices.Contains(auxiliaries, tokens[end-1].shown) || end < i && tokens[end-1].shown == "to") {
		end--
	}
	start := end
	for start > 0 && end-start < maxWords && !tokens[start].apart() && !tokens[start-1].is(stop|verb) {
		start--
	}
	return span{start, end}, start < end && end < i && isPast(tokens[i])
}

func isPast(t token) bool { return strings.HasSuffix(t.shown, "ed") || t.shown == "stolen" }

func isParticiple(tokens []token, i int) bool {
	return isPast(tokens[i]) && (i+1 == len(tokens) || !slices.Contains(determiners, tokens[i+1].shown))
}

// negated catches "without degrading accuracy" and "does not modify files", which authors say of their own work.
func negated(tokens []token, i int) bool {
	return slices.ContainsFunc(tokens[max(0, i-2):i], func(t token) bool {
		return t.is(authors) || slices.Contains([]string{"without", "not", "never", "no", "nor"}, t.shown)
	})
}
