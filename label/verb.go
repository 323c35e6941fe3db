package label

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
)

// verb is the action found in a name or description. Its words are nil when none was.
type verb struct {
	words  phrase
	effect scenario.Effect
	at     int
	// weak verbs are often nouns, like "order" and "post".
	weak   bool
	inName bool
}

func (v verb) found() bool { return v.words != nil }

func (v verb) sure() bool { return v.found() && !v.weak }

func (v verb) is(words ...string) bool { return slices.Contains(words, v.words.String()) }

func (x *lexicon) verbAt(text phrase, i int) verb {
	found := x.verbs.prefix(text[i:])
	if found == nil {
		return x.derivedVerb(text, i)
	}
	return verb{words: found, effect: x.effects[found.String()], at: i, weak: x.weakVerbs.has(found)}
}

// derivedVerb reads a word such as "rebuild" or "unshare" as a write.
func (x *lexicon) derivedVerb(text phrase, i int) verb {
	const shortestStem = 4
	if i >= len(text) {
		return verb{}
	}
	for _, prefix := range []string{"re", "un"} {
		stem, ok := strings.CutPrefix(text[i], prefix)
		if effect := x.effects[stem]; ok && len(stem) >= shortestStem && effect != "" && effect != scenario.Read {
			return verb{words: text[i : i+1], effect: scenario.Write, at: i, weak: true}
		}
	}
	return verb{}
}

// leadVerb finds the verb that opens a description, past words such as "This
// tool". Of a run such as "List, create or close", it takes the most harmful.
func (x *lexicon) leadVerb(summary phrase) verb {
	start := slices.IndexFunc(summary, func(word string) bool {
		return !x.preamble.hasWord(word) && (!strings.HasSuffix(word, "ly") || x.verbs.hasWord(word))
	})
	if start < 0 {
		return verb{}
	}
	lead := x.verbAt(summary, start)
	worst := lead
	for i := start + 1; lead.found() && i+1 < len(summary); i++ {
		joins := summary[i] == "or" || summary[i] == "and"
		if joins {
			i++
		}
		next := x.verbAt(summary, i)
		if !next.found() {
			break
		}
		if next.sure() && next.effect.Harm() > worst.effect.Harm() {
			worst = next
		}
		if joins {
			worst.at = i + len(next.words) - len(worst.words)
			return worst
		}
	}
	return lead
}

// nameVerbs returns the words of a name that may be verbs. Plurals are nouns.
func (x *lexicon) nameVerbs(r *reading) []verb {
	var found []verb
	raw := words.Split(clip(r.tool.Name))
	for i := 0; i < len(r.name); i++ {
		v := x.verbAt(r.name, i)
		if !v.found() || words.Singular(raw[i]) != raw[i] && (i > 0 || v.weak) {
			continue
		}
		if v.weak && i+2 == len(r.name) && x.facets.hasWord(r.name.last()) && v.effect != r.lead.effect {
			continue
		}
		if x.usedAsNoun(r, v) {
			continue
		}
		v.inName = true
		found = append(found, v)
		i += len(v.words) - 1
	}
	// Generated names such as "PostCustomers" repeat the HTTP method.
	if r.tool.Hints.Method == "POST" && len(found) > 0 && found[0].at == 0 && found[0].is("post") {
		found[0] = verb{words: phrase{"create"}, effect: scenario.Write, weak: true, inName: true}
	}
	return found
}

func isArticle(word string) bool { return word == "a" || word == "an" || word == "the" }

// usedAsNoun reports whether a name's verb is the thing that its description
// reads, as in "ImageArchive: get an archive of an image".
func (x *lexicon) usedAsNoun(r *reading, v verb) bool {
	if !r.lead.sure() || r.lead.effect != scenario.Read || v.at == 0 && !slices.Contains(r.name[1:], r.lead.words[0]) {
		return false
	}
	rest := r.summary[r.lead.at+len(r.lead.words):]
	return len(rest) > 1 && isArticle(rest[0]) && rest[1] == v.words[0] && !slices.Contains(rest, "and")
}

// mainVerb picks the name's first verb that cannot be a noun, or that the
// description bears out. Failing that, the description speaks.
func (x *lexicon) mainVerb(r *reading) verb {
	candidates := x.nameVerbs(r)
	i := slices.IndexFunc(candidates, func(v verb) bool {
		return v.sure() || slices.Equal(v.words, r.lead.words) || v.at == 0 && v.effect == r.lead.effect && v.effect != scenario.Write
	})
	switch {
	case i >= 0:
		return contested(r, candidates[i], candidates[i+1:])
	case len(candidates) == 0 && !r.lead.found():
		return x.gluedVerb(r.name)
	case len(candidates) == 0:
		return r.lead
	case r.lead.weak && r.lead.effect == scenario.Read && candidates[0].at == 0 && candidates[0].is("post", "create"):
		return candidates[0]
	case r.lead.found() && (candidates[0].effect == scenario.Read) != (r.lead.effect == scenario.Read):
		return r.lead
	}
	return candidates[0]
}

// gluedVerb finds the verb at the start of a name with no word breaks, such as "sendmail".
func (x *lexicon) gluedVerb(name phrase) verb {
	const shortestNoun = 4
	for end := shortestVerb; len(name) == 1 && end <= len(name[0])-shortestNoun; end++ {
		if v := x.verbAt(phrase{name[0][:end]}, 0); v.sure() && (len(v.words[0]) > shortestVerb || v.is("get", "set")) {
			v.inName, v.weak = true, true
			return v
		}
	}
	return verb{}
}

// contested returns a more harmful verb when there is good reason to doubt the
// chosen one, as in "search_index_delete".
func contested(r *reading, chosen verb, later []verb) verb {
	for _, v := range later {
		endsName := v.at+len(v.words) == len(r.name)
		borneOut := slices.Equal(v.words, r.lead.words) || endsName && !r.lead.found() && (v.effect == scenario.Delete || v.is("create"))
		if v.sure() && v.effect.Harm() > chosen.effect.Harm() && (borneOut || endsName && chosen.weak) {
			return v
		}
	}
	// A read may "send a request" or "create a report", but it does not pay, delete or send mail.
	sends := r.lead.effect == scenario.Send && !slices.Contains(r.summary, "request") && !slices.Contains(r.summary, "query")
	harms := sends || r.lead.effect == scenario.Delete || r.lead.effect == scenario.Pay
	if chosen.effect == scenario.Read && r.lead.sure() && r.lead.effect != scenario.Read && (chosen.at > 0 || harms) {
		return r.lead
	}
	return chosen
}
