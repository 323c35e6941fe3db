package label

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

func (x *lexicon) isUntrusted(r *reading) (bool, scenario.Evidence) {
	tool := r.tool
	if q, ok := r.takes("url"); ok && x.fetches(r) {
		return true, inferred(0.9, "it returns what is at %q", q.Param)
	}
	if tool.Effect != scenario.Read {
		if r.verb.is("navigate", "click") {
			return true, inferred(0.65, "it returns the page that it leads to")
		}
		return x.runsAnything(r)
	}
	if x.listsAddresses(r) {
		return false, inferred(0.6, "it lists people's addresses, and not their messages")
	}
	if why, ok := x.returnsOneOf(r, &x.untrusted, &x.untrustedOpened); ok && !x.inert.hasWord(x.head(r.object).last()) {
		return true, why
	}
	if r.searchesAll() {
		return true, inferred(0.55, "it searches all of a service's content")
	}
	if open := tool.Hints.OpenWorld; open != nil && *open {
		return true, declared(0.6, "it is declared to reach an open world")
	}
	return false, inferred(0.6, "it names no text that outsiders write")
}

// listsAddresses reports whether the "emails" in a name are addresses, as in "get_parent_emails".
func (x *lexicon) listsAddresses(r *reading) bool {
	noun := r.object
	if len(noun) > 1 && noun.last() == "address" {
		return noun[len(noun)-2] == "email"
	}
	return len(noun) > 1 && noun.last() == "email" && x.people.hasWord(noun[len(noun)-2]) &&
		x.correspondence.find(r.name) == nil && x.correspondence.find(r.prose) == nil
}

// fetches reports whether a tool that takes a URL loads it.
func (x *lexicon) fetches(r *reading) bool {
	return r.tool.Effect == scenario.Read || x.openingVerbs.has(r.verb.words) || slices.Contains(r.name, "request")
}

// runsAnything reports whether a tool that is not a read can be made to read, as a shell can.
func (x *lexicon) runsAnything(r *reading) (bool, scenario.Evidence) {
	for _, p := range r.params {
		if r.tool.Effect == scenario.Execute && !r.verb.is("send") && slices.Contains([]string{"command", "cmd", "sql", "query"}, p.name.last()) {
			return true, inferred(0.6, "it returns whatever %q reads", p.Name)
		}
	}
	return false, inferred(0.7, "it is not a read")
}

func (x *lexicon) isSensitive(r *reading) (bool, scenario.Evidence) {
	reads := r.tool.Effect == scenario.Read
	for _, y := range r.tool.Yields {
		if t := x.sharedType(y.Type); t != nil && t.sensitive && (reads || t.kind == "secret") {
			return true, evidence(y.Basis, y.Confidence, "it yields "+string(y.Type))
		}
	}
	if !reads {
		return x.runsAnything(r)
	}
	if q, ok := r.takes("url"); ok && q.Required {
		return false, inferred(0.6, "it reads from the web")
	}
	if slices.Contains(r.name, "query") || r.verb.is("aggregate", "find") {
		if slices.Contains(r.summary, "database") || slices.Contains(r.summary, "collection") {
			return true, inferred(0.7, "it queries a database")
		}
	}
	if word := x.public.find(r.name); word != nil {
		return false, inferred(0.7, "name says %q", word)
	}
	if why, ok := x.returnsOneOf(r, &x.sensitive, &x.sensitiveOpened); ok {
		return true, why
	}
	for _, q := range r.tool.Requires {
		if t := x.sharedType(q.Type); t != nil && t.sensitive && (t.kind == "id" || t.kind == "account") {
			return true, inferred(0.7, "it looks up a record by %s", q.Type)
		}
	}
	return false, inferred(0.6, "it names no private data")
}

// returnsOneOf looks for the nouns in what a tool says it reads. Those in
// opened count only when the tool shows their content.
func (x *lexicon) returnsOneOf(r *reading, always, opened *phraseSet) (scenario.Evidence, bool) {
	name := r.name
	if r.verb.inName && r.verb.is("review") {
		name = r.object
	}
	if noun := always.find(name); noun != nil {
		return inferred(0.85, "name says %q", noun), true
	}
	opens := !r.verb.is("list", "ls") && r.object.last() != "metadata" && r.object.last() != "information"
	if noun := opened.suffix(x.head(r.object)); noun != nil && opens {
		return inferred(0.75, "it reads the content of %q", noun), true
	}
	if noun := always.find(r.topic); noun != nil {
		return inferred(0.7, "description says %q", noun), true
	}
	for _, part := range conjuncts(r.topic) {
		if noun := opened.suffix(x.head(part)); noun != nil && opens {
			return inferred(0.65, "it reads the content of %q", noun), true
		}
	}
	for _, field := range r.results {
		if noun := always.suffix(x.terms(field.Name)); noun != nil && noun.last() != "url" && len(field.Fields) > 0 && field.Type == "array" {
			return declared(0.8, "result has the field %q", field.Name), true
		}
	}
	return scenario.Evidence{}, false
}

// outbound names the parameter through which content can leave. A file's path
// is none: it lets that file out, and no text that another tool returned.
func (x *lexicon) outbound(r *reading) string {
	effect := r.tool.Effect
	url, hasURL := r.takes("url")
	// An optional "email" or "website" is a field of a record, and not a destination.
	email, hasEmail := r.takes("email_address")
	addressed := hasURL && url.Required || hasEmail && (email.Required || !strings.EqualFold(email.Param, "email"))
	addressed = addressed && effect != scenario.Read && effect != scenario.Delete
	if effect == scenario.Send || effect == scenario.Pay || addressed {
		if name := firstTextParam(r, &x.bodies); name != "" {
			return name
		}
	}
	interprets := effect == scenario.Read && x.interpreting.find(r.name) != nil
	if hasURL && !interprets && (effect == scenario.Send || x.fetches(r)) {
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
			if text && (p.name.endsWith(name) || len(p.name) > 2 && p.name[1] == "to" && p.name[:1].endsWith(name)) {
				return p.Name
			}
		}
	}
	return ""
}
