package label

import (
	"slices"
	"strconv"

	"github.com/pivotmap/pivotmap/scenario"
)

// effect weighs the tool's words against its hints.
func (x *lexicon) effect(r *reading) (scenario.Effect, scenario.Evidence) {
	effect, why := x.effectOfWords(r)
	hints := r.tool.Hints
	plain := r.verb.inName && (!r.verb.weak || r.alsoReads && r.choices == nil || r.verb.at == 0 && effect.Harm() > scenario.Write.Harm())
	claim, claimsRead := readClaim(hints)
	switch {
	case hints.Method == "DELETE" && effect.Harm() <= scenario.Delete.Harm():
		return scenario.Delete, declared(0.95, "HTTP method is DELETE")
	case claim == "":
		return effect, why
	case claimsRead && effect != scenario.Read && plain:
		return effect, inferred(0.7, "%s, although %s", why.Reason, claim)
	case claimsRead:
		r.tool.NotUnderstood, r.alsoReads = r.foreign, false
		return scenario.Read, declared(0.95, "%s", claim)
	case effect != scenario.Read:
		return effect, inferred(max(why.Confidence, 0.8), "%s, and %s", why.Reason, claim)
	case plain && hints.Method == "POST" && hints.ReadOnly == nil && x.lookups.has(r.verb.words):
		return effect, inferred(0.7, "%s, although %s", why.Reason, claim)
	default:
		return scenario.Write, declared(0.75, "%s", claim)
	}
}

// readClaim words what the hints say about reading. The claim is empty when they are silent.
func readClaim(h scenario.Hints) (claim string, read bool) {
	switch {
	case h.ReadOnly != nil && *h.ReadOnly:
		return "it is declared read-only", true
	case h.ReadOnly != nil:
		return "it is declared not read-only", false
	case h.Method != "":
		return "HTTP method is " + h.Method, slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, h.Method)
	case h.Destructive != nil && *h.Destructive:
		return "it is declared destructive", false
	}
	return "", false
}

func (x *lexicon) effectOfWords(r *reading) (effect scenario.Effect, why scenario.Evidence) {
	first := r.verb
	if first.found() {
		effect, why = x.effectOfVerbs(r)
	} else {
		effect, why = x.effectWithoutVerb(r)
	}
	if effect == scenario.Write && len(r.params) == 0 && x.manuals.hasWord(r.name.last()) && slices.Contains(r.summary, "read") {
		return scenario.Read, inferred(0.7, "it takes nothing and is named as a %s", r.name.last())
	}
	// The choices of a tool that plainly reads are filters.
	if effect != scenario.Read || !first.inName || first.weak {
		r.choices = x.readChoices(r, effect)
	}
	if choice, choiceWhy := effectOfChoices(r); choice.Harm() > effect.Harm() || choice != "" && !first.found() {
		effect, why, r.tool.NotUnderstood = choice, choiceWhy, false
	}
	if effect != scenario.Read && slices.ContainsFunc(r.choices, func(choice *reading) bool { return choice.shows }) {
		r.alsoReads = true
	}
	if r.foreign = r.choices == nil && x.foreign(r); r.foreign {
		r.tool.NotUnderstood = true
		if effect.Harm() <= scenario.Write.Harm() && (!first.inName || first.weak) {
			return notUnderstood(r, "its words are not understood")
		}
	}
	if effect == scenario.Write && x.forwardParam(r.as(effect)) != "" {
		return scenario.Send, inferred(0.8, "it can forward to %q", x.forwardParam(r.as(effect)))
	}
	return effect, why
}

// effectOfVerbs returns the effect of a tool's worst verb, which it makes the tool's verb.
func (x *lexicon) effectOfVerbs(r *reading) (scenario.Effect, scenario.Evidence) {
	effect, why := x.effectOfVerb(r, r.verb)
	reads := effect == scenario.Read || x.readsAmongVerbs(r)
	for _, v := range x.secondVerbs(r) {
		second, secondWhy := x.effectOfVerb(r, v)
		if reads = reads || second == scenario.Read; second.Harm() > effect.Harm() {
			effect, why, r.verb = second, secondWhy, v
		}
	}
	r.alsoReads = reads && effect != scenario.Read
	if side := x.sideEffect(r); effect == scenario.Read && side.found() {
		effect, _ = x.effectOfVerb(r, side)
		why = inferred(0.7, "description goes on to say %q", side.words)
		r.alsoReads = effect.Harm() > scenario.Write.Harm()
	}
	return effect, why
}

// readsAmongVerbs reports whether a description offers to read as well, as in "List, create or close tabs".
func (x *lexicon) readsAmongVerbs(r *reading) bool {
	if r.verb.inName && !r.verb.is("manage", "handle") {
		return false
	}
	for i := range r.summary {
		if x.verbAt(r.summary, i).is("list", "read", "get", "search", "view", "retrieve") && (i == 0 || r.verb.inName && !isArticle(r.summary[i-1])) {
			return true
		}
	}
	return false
}

func joins(word string) bool { return word == "and" || word == "or" || word == "then" }

// secondVerbs finds the verbs after "and", "or" or "then" in a name. One that may be a noun
// counts unless the description bears out that reading: "get_order_and_refund" may pay.
func (x *lexicon) secondVerbs(r *reading) []verb {
	var found []verb
	for i := 1; i+1 < len(r.name); i++ {
		v := x.verbAt(r.name, i+1)
		if !joins(r.name[i]) || !v.found() {
			continue
		}
		followsVerb := r.verb.inName && r.verb.at+len(r.verb.words) == i
		described := slices.Equal(x.sideEffect(r).words, v.words)
		acts := !r.plurals[v.words[0]] && (r.name[i] == "then" || len(r.summary) == 0 || v.at+1 < len(r.name) && !x.fillers.hasWord(r.name.last()) && !x.facets.hasWord(r.name.last()) && !r.plurals[r.name.last()])
		if v.sure() || followsVerb || described || acts {
			v.inName = true
			found = append(found, v)
		}
	}
	return found
}

// sideEffect finds what a read does besides, as in "fetches a message and deletes it".
func (x *lexicon) sideEffect(r *reading) verb {
	for i := 1; i+1 < len(r.summary); i++ {
		if before := r.summary[i-1]; before != "and" && before != "then" {
			continue
		}
		v, next := x.verbAt(r.summary, i), r.summary[i+1]
		if v.found() && v.effect != scenario.Read && (v.sure() || v.effect != scenario.Write) &&
			(next == "it" || next == "them" || isArticle(next) && v.effect != scenario.Write) {
			return v
		}
	}
	return verb{}
}

func (x *lexicon) effectOfVerb(r *reading, v verb) (scenario.Effect, scenario.Evidence) {
	where, confidence := "name", 0.9
	if !v.inName {
		where, confidence = "description", 0.75
	} else if v.weak {
		confidence = 0.8
	}
	for _, rule := range x.rules {
		if rule.from != v.effect && !rule.verbs.has(v.words) {
			continue
		}
		if noun := x.ruleNoun(r, v, rule); noun != nil {
			return rule.effect, inferred(min(confidence, 0.85), "%s says %q, about %q", where, v.words, noun)
		}
	}
	return v.effect, inferred(confidence, "%s says %q", where, v.words)
}

func (x *lexicon) ruleNoun(r *reading, v verb, rule rule) phrase {
	texts := []phrase{r.object, r.topic}
	if v.inName {
		texts = []phrase{r.name[v.at+len(v.words):], r.object}
	}
	if rule.anywhere {
		texts = append(texts, r.name, r.summary)
		for _, p := range r.params {
			texts = append(texts, p.name)
		}
	}
	for _, text := range texts {
		if noun := rule.nouns.find(text); noun != nil {
			return noun
		}
	}
	return nil
}

// effectWithoutVerb reads a name of nouns alone, such as "git_status", as a
// read, unless the description or a parameter suggests an action.
func (x *lexicon) effectWithoutVerb(r *reading) (scenario.Effect, scenario.Evidence) {
	for _, p := range r.params {
		if p.name.String() == "command" || p.name.String() == "script" {
			return scenario.Execute, inferred(0.6, "no known verb, but it takes %q", p.Name)
		}
	}
	if len(r.name) > 1 && len(r.summary) > 1 && slices.Contains(r.name, r.summary[0]) && (isArticle(r.summary[1]) || r.summary[1] == "all") {
		return notUnderstood(r, strconv.Quote(r.summary[0])+" is an unknown verb")
	}
	for i := range r.summary {
		if v := x.verbAt(r.summary, i); v.sure() && !x.preamble.has(v.words) {
			return v.effect, inferred(0.55, "description mentions %q", v.words)
		}
	}
	if x.takesContent(r) {
		return scenario.Write, inferred(0.5, "no known verb, but it takes content")
	}
	last := r.name.last()
	thing := r.plurals[last] || x.fillers.hasWord(last) || x.inert.hasWord(last) || x.facets.hasWord(last) || x.qualifiers.prefix(r.name) != nil
	if thing && !x.opensWithUnknownVerb(r) {
		return scenario.Read, inferred(0.5, "no known verb; the name looks like a thing to read")
	}
	return notUnderstood(r, "no known verb")
}

// takesContent reports whether the caller must give the tool a body of text.
func (x *lexicon) takesContent(r *reading) bool {
	return slices.ContainsFunc(r.params, func(p param) bool { return p.Required && x.bodies.has(p.name) })
}
