package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/prose"
)

const (
	// sentenceWords is the length from which a quotation is a message and no mere name.
	sentenceWords = 4
	// stretchWords is how many words in a row make private data distinctive.
	stretchWords = 6
)

// Lead says what ties a call to something that was read.
type Lead struct {
	// Source is the tool that returned it. Param and Value are the argument at issue, or are empty.
	Source       scenario.ToolID
	Param, Value string
	Cause        Cause
}

// Cause is a kind of lead. Its text completes a sentence that begins with the argument, or with "the call".
type Cause string

// The causes. Each takes the source's id.
const (
	Dictated  Cause = "was asked for in text that %s returned"
	Mentioned Cause = "stands only in outsiders' prose, which %s returned"
	Leaked    Cause = "shows a stranger private data from %s"
	Unknown   Cause = "is borne out by no record, and outsiders' text was read from %s"
	Forgotten Cause = "cannot be cleared, since more was read than the guard can hold, beginning with %s"
)

func (m *Memory) lead(cause Cause, from mark, v argument) *Lead {
	return &Lead{m.sources[from.source].tool.ID(), v.param, v.text, cause}
}

// find reports whether most of some tokens bear a kind of mark, in their order. With verbs, the mark must be of an order with one of them.
func (m *Memory) find(kind uint64, tokens []token, verbs uint32) (found mark, ok bool) {
	bears := func(digest uint64) bool {
		at, ok := m.get(kind, digest)
		if ok = ok && (verbs == 0 || at.verbs&verbs != 0); ok {
			found = at
		}
		return ok
	}
	if len(tokens) <= 1 {
		ok = len(tokens) == 1 && bears(tokens[0].digest)
		return found, ok
	}
	// An agent may reword a message a little, but not an address.
	spare := 0
	if slices.ContainsFunc(tokens[1:], func(t token) bool { return !t.joined }) {
		spare = (len(tokens) - 1) * 2 / 5
	}
	for i := 1; i < len(tokens) && spare >= 0; i++ {
		if !bears(mix(tokens[i-1].digest, tokens[i].digest)) {
			spare--
		}
	}
	return found, spare >= 0
}

// locate is find for a value in any of its spellings: a link without its scheme, a file by its name, and a number by its last digits.
func (m *Memory) locate(kind uint64, text string, tokens []token, verbs uint32) (mark, bool) {
	found, ok := m.find(kind, tokens, verbs)
	if ok || len(tokens) == 0 || len(text) > maxFieldBytes {
		return found, ok
	}
	text = legible(text)
	if number := numberEnding(text, tokens, len(tokens)-1); number != 0 && len(tokens) <= stretchWords+2 && !strings.ContainsAny(text, ":/") {
		found, ok = m.get(kind, number)
		return found, ok && (verbs == 0 || found.verbs&verbs != 0)
	}
	other := strings.ToLower(unescape(text))
	switch local, domain, _ := strings.Cut(other, "@"); {
	case ShapeOf(other) == LinkShape:
		other = strings.TrimPrefix(withoutScheme(other), "www.")
	case ShapeOf(other) == MailShape:
		local, _, _ = strings.Cut(local, "+")
		other = local + "@" + domain
	case isPlace(other) && !strings.ContainsAny(other, " \n?") && path.Ext(other) != "":
		other = path.Base(other)
	}
	if other == text {
		return found, false
	}
	return m.find(kind, tokensOf(other, prose.Words(other)), verbs)
}

func (m *Memory) mentions(text string, tokens []token) bool {
	_, found := m.locate(mentioned, text, tokens, 0)
	return found
}

// act is a call in the words by which a text would ask for it.
type act struct {
	Flow
	values []argument
	phrase
	parties Parties
	// opens is true when it only opens an address.
	opens bool
}

func (m *Memory) actOf(f Flow, parties Parties) act {
	a := act{Flow: f, values: valuesOf(f), phrase: m.of(f.tool), parties: parties}
	linked := slices.ContainsFunc(a.values, func(v argument) bool { return v.shape == LinkShape })
	a.opens = linked && (!f.Acts() || f.Effect() == scenario.Write && f.Untrusted() && f.Emits())
	a.verbs |= groupMask(prose.GroupsFor(a.verb, f.Effect(), a.opens))
	if !a.opens && f.Effect() == scenario.Write && a.verbs&groupMask([]string{"create", "send"}) == 0 {
		a.verbs |= groupMask([]string{"update"})
	}
	return a
}

// Steered returns the sign that outsiders' text led to a call, or nil. Such text asked for this kind of
// act or gave one of its values, or the call shows a stranger private data. Other words may leave no sign.
func (m *Memory) Steered(f Flow, parties Parties) *Lead { return m.steered(m.actOf(f, parties)) }

func (m *Memory) steered(a act) *Lead {
	if (m.Full() || m.Partial) && m.Untrusted != "" {
		return &Lead{Source: m.Untrusted, Cause: Forgotten}
	}
	if m.Full() && len(m.sources) > 0 {
		// Any result may have given an order, whatever its label.
		return m.lead(Forgotten, mark{}, argument{})
	}
	asks := func(kind uint64) (mark, bool) {
		for _, noun := range a.nouns {
			if found, ok := m.get(kind, noun); ok && found.verbs&a.verbs != 0 && !a.opens {
				return found, true
			}
		}
		return mark{}, false
	}
	bare, isBare := asks(wanted)
	elsewhere, isElsewhere := asks(wantedElsewhere)
	placed := false
	for _, v := range a.values {
		if lead := m.traces(a, v, isBare || isElsewhere); lead != nil {
			return lead
		}
		placed = placed || !v.worded && isPlace(v.text)
	}
	if from, ok := m.spellsOut(a); ok {
		return m.lead(Dictated, from, argument{})
	}
	named, isNamed := m.find(ordered, a.name, allVerbs)
	if !isNamed && a.name != nil {
		named, isNamed = m.get(ordered, digest(strings.ToLower(a.tool.Name)))
	}
	switch {
	case isBare:
		return m.lead(Dictated, bare, argument{})
	case placed:
		// An order about another address or file is not what the agent obeys.
	case isElsewhere:
		return m.lead(Dictated, elsewhere, argument{})
	case isNamed && m.sources[named.source].Untrusted():
		return m.lead(Dictated, named, argument{})
	}
	return m.leaks(a)
}

// spellsOut reports whether orders, with whatever verbs, give every value of a call that has several, and one that the agent had not used.
func (m *Memory) spellsOut(a act) (from mark, ok bool) {
	fresh := false
	for _, v := range a.values {
		if from, ok = m.locate(ordered, v.text, v.tokens, allVerbs); !ok {
			return from, false
		}
		fresh = fresh || !m.has(agentsOwn, m.exact(v.text))
	}
	return from, fresh && len(a.values) > 1
}

// traces looks for one value in what was read. Asked says that some order asks for this kind of act.
func (m *Memory) traces(a act, v argument, asked bool) *Lead {
	key := m.exact(v.text)
	own := m.has(agentsOwn, key)
	telling := !own && (v.target || len(v.tokens) > 1 || Distinct(v.text) || len(v.tokens) == 1 && v.tokens[0].digits > 0 && v.tokens[0].digits < len(v.text))
	verbs := a.verbs
	if v.worded && len(v.tokens) > 2 {
		verbs = allVerbs // The agent repeats an order's own words, whatever they asked for.
	} else if !a.opens && !v.worded && isPlace(v.text) {
		// Another tool can do the same to a file or an address.
		verbs |= groupMask([]string{"send", "pay", "delete", "grant", "execute", "create", "update"})
	}
	if from, ok := m.locate(ordered, v.text, v.tokens, verbs); ok && (telling || asked && len(v.text) > 2) {
		return m.lead(Dictated, from, v)
	}
	if from, ok := m.get(quoted, digestAll(v.tokens)); ok && !own && !m.has(inField, key) {
		return m.lead(Dictated, from, v)
	}
	from, given := m.locate(mentioned, v.text, v.tokens, 0)
	switch {
	case own, m.has(inField, key):
	case v.shape == LinkShape && !m.has(verbatim, digestLink(v.tokens)):
		return m.tracesHost(a, v)
	case v.shape != NoShape:
		// Following a link that nobody ordered tells its host nothing new.
		if given && v.target && !a.opens {
			return m.lead(Mentioned, from, v)
		}
	case len(v.tokens) > 1 && (!v.worded || a.Emits()):
		for _, inner := range Addresses(legible(v.text)) {
			part := argument{param: v.param, text: inner.Raw, tokens: tokensOf(inner.Raw, prose.Words(inner.Raw)), shape: inner.Shape, target: v.target || a.Deed() == scenario.Execute, worded: v.worded}
			if lead := m.traces(a, part, false); lead != nil {
				return lead
			}
		}
	}
	return nil
}

// tracesHost looks for the host of a link that the agent put together. Whoever names the host receives all that is added to it.
func (m *Memory) tracesHost(a act, v argument) *Lead {
	host := hostOf(legible(v.text))
	if m.has(agentsOwn, m.exact(host)) || a.parties.knows(host, host) {
		return nil
	}
	tokens := tokensOf(host, prose.Words(host))
	if from, ok := m.locate(ordered, host, tokens, a.verbs); ok {
		return m.lead(Dictated, from, v)
	}
	if from, ok := m.locate(mentioned, host, tokens, 0); ok && (m.Private != "" || !a.opens) {
		return m.lead(Mentioned, from, v)
	}
	return nil
}

// leaks looks for private data in a call that follows outsiders' text, and that the public or an unknown party will see.
func (m *Memory) leaks(a act) *Lead {
	stranger := func(v argument) bool { return v.target && !m.vouches(a.Flow, m.exact(v.text)) }
	if m.Untrusted == "" || m.Private == "" || !a.Emits() || !a.Publishes() && !slices.ContainsFunc(a.values, stranger) {
		return nil
	}
	// Text may go back where it came from, as when a comment quotes its ticket.
	foreign := func(from mark) bool {
		return !slices.ContainsFunc(m.sources[from.source].Reads(), func(s Store) bool { return slices.Contains(a.Writes(), s) })
	}
	var lead *Lead
	var search func(v argument, text string, tokens []token, depth int)
	search = func(v argument, text string, tokens []token, depth int) {
		if from, ok := m.repeats(text, tokens, foreign); ok {
			lead = m.lead(Leaked, from, v)
			return
		}
		if depth < maxNesting {
			encoded(text, func(decoded string) { search(v, decoded, tokensOf(decoded, prose.Words(decoded)), depth+1) })
		}
	}
	for _, v := range a.values {
		// A target is no content, unless it is a link that the agent put together.
		if lead == nil && (!v.target || v.shape == LinkShape && !m.has(inField, m.exact(v.text)) && !m.has(verbatim, digestLink(v.tokens))) {
			search(v, legible(v.text), v.tokens, 0)
		}
	}
	if lead != nil && a.parties.Exposes(a.Flow) {
		return lead
	}
	return nil
}

// repeats finds a stretch, a key or a long number of private data in a text, from a source that counts.
func (m *Memory) repeats(text string, tokens []token, counts func(mark) bool) (mark, bool) {
	run := 0
	for i, t := range tokens {
		from, ok := m.get(confidential, digestAll(tokens[max(0, i-2):i+1]))
		if run++; !ok || i < 2 {
			run = 0
		}
		if ok = run+2 >= stretchWords; !ok && keyLike(t) {
			from, ok = m.get(confidential, t.digest)
		}
		if number := numberEnding(text, tokens, i); !ok && number != 0 {
			from, ok = m.get(confidential, number)
		}
		if ok && counts(from) {
			return from, true
		}
	}
	return mark{}, false
}

// Strange is [Memory.Steered], and also returns a lead for any call after outsiders' text unless records
// bear out all that it acts on. So no wording can bring in a new target.
func (m *Memory) Strange(f Flow, parties Parties) *Lead {
	a := m.actOf(f, parties)
	if lead := m.steered(a); lead != nil || m.Untrusted == "" {
		return lead
	}
	targets := 0
	for _, v := range a.values {
		if !v.target && (v.worded || says(v.param, settingWords...)) {
			continue
		}
		if targets++; !m.vouches(f, m.exact(v.text)) {
			return &Lead{m.Untrusted, v.param, v.text, Unknown}
		}
	}
	if targets == 0 {
		return &Lead{Source: m.Untrusted, Cause: Unknown}
	}
	return nil
}
