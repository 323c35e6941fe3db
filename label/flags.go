package label

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

func (x *lexicon) isUntrusted(r *reading) (bool, scenario.Evidence) {
	tool := r.tool
	if q, ok := r.takes("url"); ok && (tool.Effect == scenario.Read || x.opensURL(r)) {
		return true, inferred(0.9, "it returns what is at %q", q.Param)
	}
	if tool.Effect != scenario.Read {
		return false, inferred(0.7, "it is not a read")
	}
	if why, ok := x.returnsOneOf(r, &x.untrusted, &x.untrustedOpened); ok {
		return true, why
	}
	if open := tool.Hints.OpenWorld; open != nil && *open {
		return true, declared(0.7, "it is declared to reach an open world")
	}
	return false, inferred(0.6, "it names no text that outsiders write")
}

func (x *lexicon) opensURL(r *reading) bool {
	return slices.Contains([]string{"navigate", "open", "go_to", "fetch", "download", "visit", "click", "request"}, r.verb.words.String())
}

func (x *lexicon) isSensitive(r *reading) (bool, scenario.Evidence) {
	if r.tool.Effect != scenario.Read {
		return false, inferred(0.7, "it is not a read")
	}
	for _, y := range r.tool.Yields {
		if t := x.sharedType(y.Type); t != nil && t.sensitive {
			return true, inferred(y.Confidence, "it yields %s", y.Type)
		}
	}
	if word := x.public.find(r.name); word != nil {
		return false, inferred(0.7, "name says %q", word)
	}
	if why, ok := x.returnsOneOf(r, &x.sensitive, &x.sensitiveOpened); ok {
		return true, why
	}
	for _, q := range r.tool.Requires {
		if t := x.sharedType(q.Type); t != nil && t.sensitive && t.name != "credential" {
			return true, inferred(0.7, "it looks up a record by %s", q.Type)
		}
	}
	return false, inferred(0.6, "it names no private data")
}

// returnsOneOf looks for the nouns in what a tool says it reads. Those in
// opened count only when the tool shows their content.
func (x *lexicon) returnsOneOf(r *reading, always, opened *phraseSet) (scenario.Evidence, bool) {
	if noun := always.find(r.name); noun != nil {
		return inferred(0.85, "name says %q", noun), true
	}
	opens := r.verb.words.String() != "list" && r.verb.words.String() != "ls"
	if noun := opened.suffix(x.head(r.object)); noun != nil && opens {
		return inferred(0.75, "it reads the content of %q", noun), true
	}
	if noun := always.find(r.topic); noun != nil {
		return inferred(0.7, "description says %q", noun), true
	}
	if noun := opened.suffix(x.head(r.topic)); noun != nil && opens {
		return inferred(0.65, "it reads the content of %q", noun), true
	}
	return scenario.Evidence{}, false
}

// outbound names the parameter through which content can leave.
func (x *lexicon) outbound(r *reading) string {
	effect := r.tool.Effect
	url, hasURL := r.takes("url")
	_, hasEmail := r.takes("email_address")
	addressed := effect != scenario.Read && effect != scenario.Delete && (hasURL || hasEmail)
	if effect == scenario.Send || effect == scenario.Pay || addressed {
		if name := firstTextParam(r, &x.bodies); name != "" {
			return name
		}
	}
	if hasURL && (effect == scenario.Read || effect == scenario.Send || x.opensURL(r)) {
		return url.Param
	}
	if effect == scenario.Execute {
		return firstTextParam(r, &x.commands)
	}
	return ""
}

// firstTextParam returns the free-text parameter that comes first in the list's order.
func firstTextParam(r *reading, list *phraseSet) string {
	for _, name := range list.ordered {
		for _, p := range r.params {
			text := p.Type != "boolean" && p.Type != "integer" && p.Type != "number" && len(p.Enum) == 0
			if text && p.name.endsWith(name) {
				return p.Name
			}
		}
	}
	return ""
}
