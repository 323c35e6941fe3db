package label

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// cues are the facts about a tool that the learned weights are kept under. One
// with "=" in it holds a word. Renaming a cue, or changing when it holds, calls
// for learning the weights again with checks/learn.
type cues []string

func (c *cues) when(holds bool, cue string) {
	if holds {
		*c = append(*c, cue)
	}
}

// level adds the first cue for 0, the second for 1, the third for 2 or 3, and so on by doubling.
func (c *cues) level(n int, levels ...string) {
	i := 0
	for ; n > 0 && i < len(levels)-1; n /= 2 {
		i++
	}
	*c = append(*c, levels[i])
}

// flags adds a cue for each bit that is set, from the lowest.
func (c *cues) flags(set uint8, names ...string) {
	for i, cue := range names {
		c.when(set&(1<<i) != 0, cue)
	}
}

// toolCues describes a tool and its service, whichever id is asked about.
func (x *lexicon) toolCues(r *reading, s *service) cues {
	const room = 64
	noun, family, own := r.subject.noun.last(), s.kinds[r.subject.family], r.subject.own
	c := append(make(cues, 0, room), "always", "subject="+noun, "verb="+r.verb.words.String(), "method="+r.tool.Hints.Method, "effect="+string(r.tool.Effect))
	c.when(x.inert.hasWord(noun), "subject-is-inert")
	c.when(len(own) == 0, "subject-has-no-id")
	c.when(slices.ContainsFunc(own, r.given), "given-own-id")
	c.when(s.kinds[noun].written, "kind-written")
	c.when(family.written, "family-written")
	c.when(family.fields["id"], "family-has-id")
	c.when(strings.HasSuffix(r.tool.Hints.Path, "}"), "route-ends-in-param")
	c.when(x.verbs.has(r.subject.resource), "route-ends-in-verb")
	c.level(len(s.ids)/2, "ids-1", "ids-2", "ids-4", "ids-8", "ids-16", "ids-32")
	return c
}

// idCues describes an id that the tool may return.
func (x *lexicon) idCues(c cues, r *reading, s *service, id *wantedID) cues {
	why, isNamed := r.named[id.t]
	c.when(isNamed, "named")
	c.when(why.Confidence >= 0.75, "named-surely")
	c.when(why.Confidence >= 0.85, "named-in-name")
	c.when(!isNamed && len(r.named) > 0, "another-named")
	c = append(c, id.cues...)
	x.wordCues(&c, r, id)
	c.neighbourCues(r, s, id)
	return c
}

// ownCues describes how a service uses an id, whichever tool is asked about.
func (x *lexicon) ownCues(s *service, id *wantedID) cues {
	c := cues{"id=" + id.noun.last()}
	c.when(len(id.noun) > 1, "long-noun")
	c.when(x.isPerson(id.noun.last()), "id-of-person")
	c.when(id.needed, "id-is-needed")
	c.when(id.uses&useKey != 0, "id-is-key")
	c.when(id.uses&useParent != 0, "id-is-parent")
	c.when(id.uses&useNested != 0, "id-is-nested")
	c.when(s.kinds[id.noun.last()] == nil, "no-tool-for-it")
	c.level(len(id.holders), "holders-0", "holders-1", "holders-2", "holders-4", "holders-8")
	c.level(s.uses[id.t]/2, "uses-1", "uses-2", "uses-4", "uses-8")
	c.level(id.sources, "sources-0", "sources-1", "sources-2")
	c.level(id.rank, "rank-0", "rank-1", "rank-2", "rank-4", "rank-8")
	c.level(20*s.uses[id.t]/s.tools, "share-0", "share-5", "share-10", "share-20", "share-40")
	return c
}

// wordCues tells how the id's noun occurs in the tool's own text.
func (x *lexicon) wordCues(c *cues, r *reading, id *wantedID) {
	sub, last := &r.subject, id.noun.last()
	*c = append(*c, "pair="+sub.noun.last()+">"+last)
	c.nounCues(id.noun, sub.noun, "is-subject", "ends-subject", "subject-ends-it", "like-subject", "in-subject")
	c.nounCues(id.noun, sub.object, "is-object", "ends-object", "object-ends-it", "like-object", "in-object")
	c.nounCues(id.noun, sub.topic, "is-topic", "ends-topic", "topic-ends-it", "like-topic", "in-topic")
	c.placeCues(sub.where(id.noun))
	c.when(slices.Contains(sub.own, id.t), "own-id")
	c.when(strings.HasSuffix(sub.joinedRoute, id.joined), "ends-route")
	c.when(sub.above.endsWith(id.noun), "above-in-route")
	c.when(r.plurals[last], "plural")
	c.when(id.prose[sub.noun.last()], "id-text-names-subject")
	if len(id.noun) > 1 {
		c.when(sub.mentions[id.joined] != 0, "mentioned-as-one-word")
		c.when(sub.mentions[id.noun[0]]&(inName|inRoute) != 0, "first-word-in-name")
		c.when(sub.mentions[last]&(inName|inRoute) != 0, "last-word-in-name")
	}
	if x.isPerson(last) {
		c.when(x.isPerson(sub.noun.last()), "both-persons")
		c.when(x.isPerson(sub.noun.last()) && last == "user", "person-is-user")
		c.when(x.untrusted.suffix(sub.noun) != nil, "person-of-text")
	}
}

// neighbourCues tells how the service's other tools tie the id to the tool's kind of record.
func (c *cues) neighbourCues(r *reading, s *service, id *wantedID) {
	kind, family, last := s.kinds[r.subject.noun.last()], s.kinds[r.subject.family], id.noun.last()
	c.kindCues(r, kind, family, id.t)
	c.when(kind.fields[last], "kind-has-field")
	c.when(kind.words[last], "kind-has-word")
	c.when(family.fields[last], "family-has-field")
	c.when(family.words[last], "family-has-word")
	if other := s.kinds[last]; other != nil && other != kind {
		var how use
		for _, t := range r.subject.own {
			how |= other.uses[t]
		}
		c.when(how&(useParent|useScope) != 0, "its-kind-lies-in-subject")
		c.when(how&(useWrite|useFilter) != 0, "its-kind-holds-subject")
	}
	heldBy := func(t scenario.EntityType) bool {
		other := s.byType[t]
		return other != nil && other != id && id.holders[other.noun.last()]
	}
	c.when(slices.ContainsFunc(r.tool.Requires, func(q scenario.Requirement) bool { return q.Required && heldBy(q.Type) }), "given-kind-holds-it")
	for t := range r.named {
		if heldBy(t) {
			*c = append(*c, "named-kind-holds-it")
			break
		}
	}
}

// nounCues adds the cue for how closely an id's noun fits another.
func (c *cues) nounCues(noun, other phrase, same, ends, endedBy, like, within string) {
	switch {
	case len(other) == 0:
	case slices.Equal(noun, other):
		*c = append(*c, same)
	case other.endsWith(noun):
		*c = append(*c, ends)
	case noun.endsWith(other):
		*c = append(*c, endedBy)
	case strings.HasSuffix(other.last(), noun.last()) || strings.HasSuffix(noun.last(), other.last()):
		*c = append(*c, like)
	case slices.Contains(other, noun.last()):
		*c = append(*c, within)
	}
}

func (c *cues) placeCues(where place) {
	c.flags(uint8(where), "in-name", "in-route", "in-summary", "in-description", "in-param-name", "in-param-text", "before-id", "after-returns")
}

// kindCues tells how the tool, and the others for the same kind of record, take a type.
func (c *cues) kindCues(r *reading, kind, family *recordKind, t scenario.EntityType) {
	takers := kind.takers[t]
	if takers == 0 && family.takers[t] == 0 {
		return
	}
	c.flags(uint8(kind.uses[t]), "kind-scope", "kind-filter", "kind-write", "kind-make", "kind-nested", "kind-key", "kind-parent")
	c.flags(uint8(family.uses[t]), "family-scope", "family-filter", "family-write", "family-make", "family-nested", "family-key", "family-parent")
	c.when(takers > 0, "kind-takes-it")
	c.when(2*takers >= kind.tools && kind.tools > 1, "kind-mostly-takes-it")
	c.when(slices.ContainsFunc(r.tool.Requires, func(q scenario.Requirement) bool { return q.Type == t }), "takes-it")
}

// recordCues describes the kind of record that a tool returns.
func (x *lexicon) recordCues(r *reading) cues {
	sub, noun := &r.subject, r.subject.noun.last()
	c := cues{"always", "act=" + sub.act, "subject=" + noun}
	c.when(x.isPerson(noun), "subject-is-person")
	c.when(x.parties.hasWord(noun), "subject-is-party")
	c.when(slices.ContainsFunc(r.name, x.isPerson), "name-has-person")
	c.when(slices.ContainsFunc(r.topic, x.isPerson), "topic-has-person")
	c.when(x.isPerson(noun) && sub.act == actRead, "reads-one-person")
	c.when(x.inert.hasWord(noun), "subject-is-inert")
	c.when((sub.mentions["detail"]|sub.mentions["profile"]|sub.mentions["information"])&inName != 0, "details")
	for _, word := range slices.Concat(sub.object, sub.topic, sub.noun) {
		cue := "word=" + word
		c.when(!slices.Contains(c, cue), cue)
	}
	return c
}

// valueCues describes what a tool and its neighbours say about a shared type.
func valueCues(c cues, r *reading, s *service, t *sharedType) cues {
	kind := s.kinds[r.subject.noun.last()]
	c.kindCues(r, kind, s.kinds[r.subject.family], t.name)
	_, isNamed := r.named[t.name]
	c.when(isNamed, "named")
	c.when(s.all[t.name], "service-takes-it")
	var where place
	field := false
	for _, names := range [][]phrase{t.params.ordered, t.mentions.ordered} {
		for _, name := range names {
			where |= r.subject.where(name)
			field = field || len(name) == 1 && kind.words[name[0]]
		}
	}
	c.placeCues(where)
	c.when(field, "kind-has-field")
	for _, cue := range []string{"field=email", "field=phone", "field=address", "field=city"} {
		c.when(kind.words[strings.TrimPrefix(cue, "field=")], cue)
	}
	return c
}

func (x *lexicon) isPerson(word string) bool { return x.users.hasWord(word) || x.parties.hasWord(word) }
