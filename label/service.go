package label

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// commonIDs is how many of a service's most used ids are considered for every
// tool. The others are considered only where something points to them, so that
// the work grows with the tools and not with tools times ids.
const commonIDs = 12

// linking is the part of a reading that only requirements and yields use.
type linking struct {
	// inputs has the parameters at every depth.
	inputs []input
	// subject and named are set by survey. named has the types that the service's own words say the tool returns.
	subject subject
	named   yieldSet
}

// service is what an environment's tools say about each other.
type service struct {
	wanted
	weights *weights
	tools   int
	// ids has the ids that some tool requires, the most used first.
	ids    []*wantedID
	byType map[scenario.EntityType]*wantedID
	// byLastWord finds ids by the last word of their noun.
	byLastWord map[string][]*wantedID
	// kinds groups the tools twice: by the last word of their subject's noun, and by its family.
	kinds map[string]*recordKind
}

// wantedID is a type of id that some tool requires.
type wantedID struct {
	t    scenario.EntityType
	noun phrase
	// joined is the noun with no breaks between its words.
	joined string
	// rank is the id's place in service.ids.
	rank int
	// sources counts the tools whose words say that they return the id.
	sources int
	// needed is set when some tool cannot be called without the id.
	needed bool
	uses   use
	// prose has the words that describe the parameters which take the id.
	prose map[string]bool
	// holders has the kinds of record that are written with the id or filtered by it.
	holders map[string]bool
	cues    cues
}

// use is a set of ways in which tools take a type.
type use uint8

const (
	// useScope is as a required parameter, or in the route, of a tool that makes nothing.
	useScope use = 1 << iota
	// useFilter is as an optional parameter of a read.
	useFilter
	// useWrite is as something that a change stores, and useMake as something that making a record needs.
	useWrite
	useMake
	// useNested is inside an object.
	useNested
	// useKey is as the last id in the route, or else the only required one, of a tool that handles one record.
	useKey
	// useParent is in the route, before the record itself.
	useParent
)

// recordKind is what the tools that handle one kind of record take.
type recordKind struct {
	tools int
	// written is set when some tool makes or changes such a record.
	written bool
	uses    map[scenario.EntityType]use
	// takers counts the tools that take each type.
	takers map[scenario.EntityType]int
	// fields has the last words of the parameters' names, and words all of them.
	fields, words map[string]bool
}

// survey gathers what the tools say about each other, once their effects and requirements are known.
func (x *lexicon) survey(env scenario.Environment, readings []*reading) (*service, error) {
	weights, err := learned()
	if err != nil {
		return nil, fmt.Errorf("load the learned weights: %w", err)
	}
	x.settleVagueIDs(readings)
	s := &service{weights: weights, wanted: wantedTypes(env), tools: len(readings), byType: map[scenario.EntityType]*wantedID{},
		byLastWord: map[string][]*wantedID{}, kinds: map[string]*recordKind{}}
	for _, t := range sortedKeys(s.uses) {
		if noun, ok := strings.CutSuffix(t.Name(), "_id"); ok && t != "national_id" {
			s.ids = append(s.ids, &wantedID{t: t, noun: strings.Split(noun, "_"), joined: strings.ReplaceAll(noun, "_", ""),
				prose: map[string]bool{}, holders: map[string]bool{}})
		}
	}
	slices.SortStableFunc(s.ids, func(a, b *wantedID) int { return cmp.Compare(s.uses[b.t], s.uses[a.t]) })
	for i, id := range s.ids {
		id.rank, s.byType[id.t] = i, id
		s.byLastWord[id.noun.last()] = append(s.byLastWord[id.noun.last()], id)
	}
	for _, r := range readings {
		r.subject = x.subjectOf(r, s.wanted)
		r.named = x.namedYields(r, s.wanted)
	}
	followReferrals(readings)
	for _, r := range readings {
		s.note(r)
	}
	for _, id := range s.ids {
		id.cues = x.ownCues(s, id)
	}
	return s, nil
}

// note adds what one tool takes to what is known of the service.
func (s *service) note(r *reading) {
	for t := range r.named {
		if id := s.byType[t]; id != nil {
			id.sources++
		}
	}
	uses := s.usesOf(r)
	for t, how := range uses {
		if id := s.byType[t]; id != nil {
			id.uses |= how
			if how&(useWrite|useFilter) != 0 {
				id.holders[r.subject.noun.last()] = true
			}
		}
	}
	for _, key := range []string{r.subject.noun.last(), r.subject.family} {
		kind := s.kinds[key]
		if kind == nil {
			kind = &recordKind{uses: map[scenario.EntityType]use{}, takers: map[scenario.EntityType]int{}, fields: map[string]bool{}, words: map[string]bool{}}
			s.kinds[key] = kind
		}
		if len(r.subject.noun) > 0 {
			kind.add(r, uses)
		}
	}
}

func (s *service) usesOf(r *reading) map[scenario.EntityType]use {
	uses := make(map[scenario.EntityType]use, len(r.tool.Requires))
	path, act := r.tool.Hints.Path, r.subject.act
	var needed []scenario.EntityType
	for _, q := range r.tool.Requires {
		_, rest, routed := strings.Cut(path, "{"+q.Param+"}")
		switch {
		case routed && !strings.Contains(strings.TrimSuffix(rest, "/"), "/"):
			uses[q.Type] |= useKey
		case routed:
			uses[q.Type] |= useParent
		case q.Required && act == actMake:
			uses[q.Type] |= useWrite | useMake
		case q.Required && (r.shows || path == ""):
			uses[q.Type] |= useScope
		case r.shows:
			uses[q.Type] |= useFilter
		default:
			uses[q.Type] |= useWrite
		}
		id, p := s.byType[q.Type], r.input(q)
		if id == nil {
			continue
		}
		if q.Required {
			needed, id.needed = append(needed, q.Type), true
		}
		if len(p.holder) > 0 {
			uses[q.Type] |= useNested
		}
		for _, word := range p.prose {
			id.prose[word] = true
		}
	}
	if len(needed) == 1 && !strings.Contains(path, "{") && act != actMake && act != actList {
		uses[needed[0]] |= useKey
	}
	return uses
}

func (k *recordKind) add(r *reading, uses map[scenario.EntityType]use) {
	k.tools++
	k.written = k.written || !r.shows && r.tool.Effect != scenario.Delete
	for t, how := range uses {
		k.uses[t] |= how
		k.takers[t]++
	}
	for _, p := range r.inputs {
		k.fields[p.name.last()] = true
		for _, word := range p.name {
			k.words[word] = true
		}
	}
}

// candidates returns the ids that the tool may return, in the order of their rank.
func (s *service) candidates(r *reading) []*wantedID {
	if len(s.ids) <= commonIDs {
		return s.ids
	}
	found := slices.Clone(s.ids[:commonIDs])
	for word := range r.subject.mentions {
		found = append(found, s.byLastWord[word]...)
	}
	for t := range s.kinds[r.subject.noun.last()].uses {
		found = append(found, s.byType[t])
	}
	for t := range r.named {
		found = append(found, s.byType[t])
	}
	found = slices.DeleteFunc(found, func(id *wantedID) bool { return id == nil })
	slices.SortFunc(found, func(a, b *wantedID) int { return a.rank - b.rank })
	return slices.Compact(found)
}
