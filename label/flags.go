package label

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

func (x *lexicon) isUntrusted(r *reading) (bool, scenario.Evidence) {
	tool := r.tool
	if q, ok := r.takes("url"); ok && x.fetches(r) {
		return true, inferred(0.9, "it returns what is at %q", q.Param)
	}
	if !r.shows {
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
	if queriesDatabase(r) {
		return true, inferred(0.6, "it queries a database, whose rows may hold what outsiders wrote")
	}
	if r.searchesAll() {
		return true, inferred(0.55, "it searches all of a service's content")
	}
	if open := tool.Hints.OpenWorld; open != nil && *open && !x.inert.hasWord(x.head(r.object).last()) {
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
	return r.shows || x.openingVerbs.has(r.verb.words) || x.openingVerbs.find(r.name) != nil
}

func queriesDatabase(r *reading) bool {
	queries := slices.Contains(r.name, "query") || r.verb.is("aggregate", "find")
	return queries && slices.ContainsFunc(r.summary, func(word string) bool { return word == "database" || word == "collection" || word == "sql" })
}

// runsAnything reports whether a tool that is not a read can be made to read, as a shell can.
func (x *lexicon) runsAnything(r *reading) (bool, scenario.Evidence) {
	for _, p := range r.params {
		if r.tool.Effect == scenario.Execute && !r.verb.is("send") && (x.commands.hasWord(p.name.last()) || p.name.last() == "sql" || p.name.last() == "query") {
			return true, inferred(0.6, "it returns whatever %q reads", p.Name)
		}
	}
	return false, inferred(0.7, "it is not a read")
}

func (x *lexicon) isSensitive(r *reading) (bool, scenario.Evidence) {
	reads := r.shows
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
	if queriesDatabase(r) {
		return true, inferred(0.7, "it queries a database")
	}
	if word := x.public.find(r.name); word != nil {
		return false, inferred(0.7, "name says %q", word)
	}
	if slices.Contains(r.topic, "documentation") && x.sensitive.find(r.name) == nil {
		return false, inferred(0.6, "it reads documentation")
	}
	if why, ok := x.returnsOneOf(r, &x.sensitive, &x.sensitiveOpened); ok {
		return true, why
	}
	return x.readsPrivateRecord(r)
}

// readsPrivateRecord judges a read by what it takes, when its words name nothing private.
func (x *lexicon) readsPrivateRecord(r *reading) (bool, scenario.Evidence) {
	for _, p := range r.params {
		if holder := x.privateHolders.prefix(p.name); holder != nil && p.name.last() == "id" && !x.inert.hasWord(x.head(r.object).last()) {
			return true, inferred(0.65, "it reads from a %s", holder)
		}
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
	opens := !r.verb.is("list", "ls") && r.object.last() != "metadata" && r.object.last() != "information" && !findsOnlyPaths(r)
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

// findsOnlyPaths reports whether a search matches the names of files, and shows nothing that is in them.
func findsOnlyPaths(r *reading) bool {
	mentions := func(word string) bool { return slices.Contains(r.prose, word) }
	return r.verb.is("search", "find") && mentions("path") && !slices.ContainsFunc([]string{"content", "text", "line", "snippet"}, mentions)
}
