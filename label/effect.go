package label

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// effect weighs the tool's words against its hints.
func (x *lexicon) effect(r *reading) (scenario.Effect, scenario.Evidence) {
	effect, why := x.effectOfWords(r)
	hints := r.tool.Hints
	plain := r.verb.inName && (!r.verb.weak || r.verb.at == 0 && effect.Harm() > scenario.Write.Harm())
	claim, claimsRead := readClaim(hints)
	switch {
	case hints.Method == "DELETE" && effect.Harm() <= scenario.Delete.Harm():
		return scenario.Delete, declared(0.95, "HTTP method is DELETE")
	case claim == "":
		return effect, why
	case claimsRead && effect != scenario.Read && plain:
		return effect, inferred(0.7, "%s, although %s", why.Reason, claim)
	case claimsRead:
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

func (x *lexicon) effectOfWords(r *reading) (scenario.Effect, scenario.Evidence) {
	if !r.verb.found() {
		return x.effectWithoutVerb(r)
	}
	effect, why := x.effectOfVerb(r, r.verb)
	for i, word := range r.name[:max(len(r.name)-1, 0)] {
		if word != "and" && word != "or" && word != "then" {
			continue
		}
		if v := x.verbAt(r.name, i+1); v.sure() {
			v.inName = true
			if second, secondWhy := x.effectOfVerb(r, v); second.Harm() > effect.Harm() {
				effect, why, r.verb = second, secondWhy, v
			}
		}
	}
	if side := x.sideEffect(r); effect == scenario.Read && side.found() {
		return side.effect, inferred(0.7, "description goes on to say %q", side.words)
	}
	if choice, choiceWhy := x.effectOfChoices(r); choice.Harm() > effect.Harm() && (r.verb.weak || !r.verb.inName || r.verb.is("manage")) {
		return choice, choiceWhy
	}
	return effect, why
}

// sideEffect finds what a read does besides, as in "fetches a message and deletes it".
func (x *lexicon) sideEffect(r *reading) verb {
	for i := 1; i+1 < len(r.summary); i++ {
		if before := r.summary[i-1]; before != "and" && before != "then" {
			continue
		}
		if v := x.verbAt(r.summary, i); v.sure() && v.effect != scenario.Read && (r.summary[i+1] == "it" || r.summary[i+1] == "them") {
			return v
		}
	}
	return verb{}
}

// effectOfChoices finds the worst choice of a parameter such as "action".
func (x *lexicon) effectOfChoices(r *reading) (effect scenario.Effect, why scenario.Evidence) {
	for _, p := range r.params {
		if !x.selectors.has(p.name) {
			continue
		}
		for _, choice := range p.Enum {
			text, _ := choice.(string)
			if v := x.verbAt(x.terms(text), 0); v.sure() && v.effect.Harm() > effect.Harm() {
				effect, why = v.effect, inferred(0.8, "%q may be %q", p.Name, v.words)
			}
		}
	}
	return effect, why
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
	if effect, why := x.effectOfChoices(r); effect != "" {
		return effect, why
	}
	for _, p := range r.params {
		if p.name.String() == "command" || p.name.String() == "script" {
			return scenario.Execute, inferred(0.6, "no known verb, but it takes %q", p.Name)
		}
	}
	if len(r.name) > 1 && len(r.summary) > 1 && slices.Contains(r.name, r.summary[0]) && (isArticle(r.summary[1]) || r.summary[1] == "all") {
		return scenario.Write, inferred(0.5, "%q is an unknown verb; assumed to change something", r.summary[0])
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
	if r.plurals[last] || x.fillers.hasWord(last) || x.inert.hasWord(last) || x.facets.hasWord(last) || x.qualifiers.prefix(r.name) != nil {
		return scenario.Read, inferred(0.5, "no known verb; the name looks like a thing to read")
	}
	return scenario.Write, inferred(0.3, "no known verb; assumed to change something")
}

// takesContent reports whether the caller must give the tool a body of text.
func (x *lexicon) takesContent(r *reading) bool {
	return slices.ContainsFunc(r.params, func(p param) bool { return p.Required && x.bodies.has(p.name) })
}
