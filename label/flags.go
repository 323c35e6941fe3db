package label

import (
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// openWorldConfidence is low because many servers say so of every tool.
const openWorldConfidence = 0.5

func (x *lexicon) isUntrusted(r *reading, medium scenario.Medium) (bool, scenario.Evidence) {
	tool := r.tool
	if p, ok := x.fetchedURL(r); ok {
		return true, inferred(0.9, "it returns what is at %q", p.Name)
	}
	if why, ok := x.returnsAnything(r); ok {
		return true, why
	}
	if !r.shows {
		if r.verb.is("navigate", "click") {
			return true, inferred(0.65, "it returns the page that it leads to")
		}
		return false, inferred(0.7, "it is not a read")
	}
	if x.showsStructure(r) {
		return false, inferred(0.6, "it shows how content is arranged, and not the content")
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
	if why, ok := x.returnsRecords(r, medium, &x.filledByOutsiders); ok {
		return true, why
	}
	if why, ok := x.outsidersWrite(r); ok {
		return true, why
	}
	// Teams, projects and the like are the organisation's own, wherever they are kept.
	thing := x.head(r.object).last()
	if open := tool.Hints.OpenWorld; open != nil && *open && !x.inert.hasWord(thing) && !x.handles.hasWord(thing) && !r.verb.is("whoami") {
		return true, declared(openWorldConfidence, "it is declared to reach an open world")
	}
	return false, inferred(0.6, "it names no text that outsiders write")
}

// showsStructure reports whether a read returns only the fields, labels or address of something.
func (x *lexicon) showsStructure(r *reading) bool {
	thing := x.head(r.object)
	if thing.last() == "url" || thing.last() == "link" {
		// "read_url" loads a page, and "get_links" lists what one holds.
		return len(thing) > 1 && !r.plurals[thing.last()] && !r.hasParam("url")
	}
	return len(thing) > 1 && x.structure.hasWord(thing.last()) || x.head(r.topic).last() == "schema" ||
		r.verb.is("describe") && thing.last() == "table" || r.verb.is("list") && x.privateHolders.has(thing) && r.plurals[thing.last()]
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

func queriesDatabase(r *reading) bool {
	queries := slices.Contains(r.name, "query") || r.verb.is("aggregate", "find")
	return queries && slices.ContainsFunc(r.summary, func(word string) bool { return word == "database" || word == "collection" || word == "sql" })
}

// returnsAnything reports whether a tool can be made to read whatever its service can, as a shell can.
func (x *lexicon) returnsAnything(r *reading) (scenario.Evidence, bool) {
	switch _, fetches := x.urlParam(r); {
	case r.foreign:
		return assumed(), true
	case r.mode.Language != "":
		return inferred(0.6, "it returns whatever %q reads", r.mode.Param), !x.onlyWrites(r, r.mode.Language)
	case x.readsByKey(r):
		return inferred(0.6, "it returns whatever was stored under a key"), true
	case r.http && r.shows && !fetches:
		return inferred(0.6, "it returns whatever the service's API does"), true
	case r.inBrowser && (r.shows && !r.verb.is("wait") || r.verb.is("navigate", "go_to")):
		return inferred(0.7, "it shows a page, which may be a stranger's or one that the user is signed in to"), true
	}
	for _, p := range r.params {
		if r.tool.Effect == scenario.Execute && !r.verb.is("send") && (x.commands.hasWord(p.name.last()) || p.name.last() == "query") {
			return inferred(0.6, "it returns whatever %q reads", p.Name), true
		}
	}
	return scenario.Evidence{}, false
}

// readsByKey reports whether a tool returns what a key-value store keeps under the key
// that it is given, as in "Get the value of a field in a hash". Counts and settings are not such values.
func (x *lexicon) readsByKey(r *reading) bool {
	keyed := slices.ContainsFunc(r.params, func(p param) bool { return p.Required && (p.name.last() == "key" || p.Name == "name") })
	if !keyed || !r.shows && !slices.Contains(r.summary, "return") {
		return false
	}
	for i, word := range r.summary {
		if x.inert.hasWord(word) || slices.Contains([]string{"number", "length", "type"}, word) {
			return false
		}
		rest := r.summary[i+1:]
		if x.storedValues.hasWord(word) && len(rest) > 0 && (x.prepositions.hasWord(rest[0]) || rest[0] == "stored") {
			return x.valueHolders.find(rest) != nil && x.inert.find(rest) == nil
		}
	}
	return false
}

// returnsRecords reports whether a read returns one of the things, or does not
// say what it returns, as "get_object" and "query" do not.
func (x *lexicon) returnsRecords(r *reading, medium scenario.Medium, things *phraseSet) (scenario.Evidence, bool) {
	thing := x.head(r.object)
	if x.inert.hasWord(thing.last()) {
		return scenario.Evidence{}, false
	}
	for _, text := range []phrase{thing, x.head(r.topic)} {
		if noun := things.suffix(text); noun != nil {
			return inferred(0.65, "it returns %q", noun), true
		}
	}
	if thing.last() == "contact" && slices.ContainsFunc(slices.Concat(r.prose, r.service), func(word string) bool { return word == "crm" || word == "lead" }) {
		return inferred(0.6, "it returns contacts, which web forms fill in"), true
	}
	if medium == scenario.Memory {
		return inferred(0.65, "it returns what earlier conversations stored"), true
	}
	object := x.unqualified(r.object)
	// A word before the verb that we do not know is taken for the name of the service.
	nameless := len(thing) == 0 || !x.known[thing.last()] || slices.Contains(r.service, thing.last())
	bare := r.verb.inName && r.verb.at+len(r.verb.words) == len(r.name) && nameless && !r.verb.is("list")
	vague := len(object) > 0 && x.anything.hasWord(object[0]) && len(thing) <= 1
	if medium != scenario.Web && x.openReads.has(r.verb.words) && (bare || vague) {
		return inferred(0.55, "it returns whatever the service holds"), true
	}
	return scenario.Evidence{}, false
}

func (x *lexicon) isSensitive(r *reading, medium scenario.Medium) (bool, scenario.Evidence) {
	reads := r.shows
	for _, y := range r.tool.Yields {
		if t := x.sharedType(y.Type); t != nil && t.sensitive && (reads || t.kind == "secret") {
			return true, evidence(y.Basis, y.Confidence, "it yields "+string(y.Type))
		}
	}
	if why, ok := x.returnsAnything(r); ok {
		return true, why
	}
	if !reads {
		return false, inferred(0.7, "it is not a read")
	}
	if p, ok := x.urlParam(r); ok && p.Required {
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
	// The labels of a mailbox are not private as its mail is, but a patient's blood type is.
	if noun := x.sensitive.find(r.name); x.showsStructure(r) && (noun == nil || x.untrusted.has(noun)) {
		return x.readsPrivateRecord(r)
	}
	if why, ok := x.returnsOneOf(r, &x.sensitive, &x.sensitiveOpened); ok {
		return true, why
	}
	if why, ok := x.returnsRecords(r, medium, &x.internal); ok {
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
