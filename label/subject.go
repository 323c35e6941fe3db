package label

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// maxDescription bounds how much of a description is searched for what the tool returns.
const maxDescription = 8000

// What a tool does with its kind of record.
const (
	actList   = "list"
	actRead   = "read"
	actMake   = "make"
	actChange = "change"
)

// place is a set of parts of a tool's text.
type place uint8

const (
	inName place = 1 << iota
	inRoute
	inSummary
	inDescription
	inParamName
	inParamText
	// beforeID marks a word that the description follows with "id".
	beforeID
	// afterReturns marks a word that closely follows "returns" or "including".
	afterReturns
)

// subject is the kind of record that a tool handles, and where its text mentions others.
type subject struct {
	noun phrase
	// own has the local types that go by the noun.
	own []scenario.EntityType
	act string
	// object and topic are the nouns of the tool's name and summary.
	object, topic phrase
	// resource is the last fixed segment of the HTTP path, and above the one before it.
	resource, above phrase
	// joinedRoute is all the fixed segments, with no breaks between their words.
	joinedRoute string
	// family names the tools that handle exactly this kind of record: those with the same
	// fixed segments in their route, or else with the same noun.
	family   string
	mentions map[string]place
	// promises has the runs of words in which the description names results.
	promises []phrase
}

func (x *lexicon) subjectOf(r *reading, w wanted) subject {
	s := subject{object: x.head(r.object), topic: x.head(r.topic), mentions: make(map[string]place, len(r.prose)+len(r.name))}
	for segment := range strings.SplitSeq(strings.TrimSuffix(clip(r.tool.Hints.Path), ".json"), "/") {
		if segment == "" || segment[0] == '{' {
			continue
		}
		if len(x.head(s.resource)) > 0 {
			s.above = s.resource
		}
		s.resource = x.terms(segment)
		s.joinedRoute += strings.Join(s.resource, "")
		s.mark(inRoute, s.resource)
	}
	for _, noun := range []phrase{x.head(s.resource), s.object, s.topic, x.unqualified(r.object)} {
		if len(noun) > 0 && (!x.verbs.has(noun) || x.weakVerbs.has(noun)) {
			s.noun = noun
			break
		}
	}
	s.own, s.act, s.family = w.named(s.noun), x.actOf(r, s.noun), "/"+cmp.Or(s.joinedRoute, s.noun.String())
	if s.act == actMake && r.tool.Hints.Path == "" && (slices.Contains(r.name, "to") || r.verb.is("update", "modify")) && slices.ContainsFunc(s.own, r.given) {
		s.act = actChange // "add_song_to_playlist" makes no song.
	}
	text := r.prose
	if len(r.ownText) > maxProse || r.ownText != r.tool.Description {
		text = x.terms(withoutTags(r.ownText[:min(len(r.ownText), maxDescription)]))
	}
	s.mark(inName, r.name)
	s.mark(inSummary, r.summary)
	s.mark(inDescription, text)
	for _, p := range r.inputs {
		s.mark(inParamName, p.name)
		s.mark(inParamText, p.prose)
	}
	for i, word := range text {
		if word == "id" && i > 0 {
			s.mark(beforeID, text[i-1:i])
		}
		if promise := promised(r, text[i:]); len(promise) > 0 {
			s.promises = append(s.promises, promise)
			s.mark(afterReturns, promise)
		}
	}
	return s
}

func (x *lexicon) actOf(r *reading, noun phrase) string {
	switch {
	case r.shows && x.listsMany(r, noun) && !strings.HasSuffix(r.tool.Hints.Path, "}"):
		return actList
	case r.shows:
		return actRead
	case x.creatingVerbs.has(r.verb.words) || r.tool.Effect == scenario.Pay || x.offersToMake(r):
		return actMake
	}
	return actChange
}

// offersToMake reports whether making a record is among a tool's several actions, as in "manage_rules".
func (x *lexicon) offersToMake(r *reading) bool {
	makes := func(word string) bool { return word == "create" || word == "add" }
	return slices.ContainsFunc(r.summary, makes) || slices.ContainsFunc(r.inputs, func(p input) bool {
		return x.selectors.hasWord(p.name.last()) && (slices.ContainsFunc(p.prose, makes) || slices.ContainsFunc(p.Enum, func(choice any) bool {
			text, _ := choice.(string)
			return slices.ContainsFunc(x.terms(text), makes)
		}))
	})
}

func (s subject) mark(where place, text phrase) {
	for _, word := range text {
		s.mentions[word] |= where
	}
}

// promised returns the words that name results, if the text starts with "returns" or the like.
func promised(r *reading, text phrase) phrase {
	const most = 25
	opens := text[0] == "return" || r.tool.Effect == scenario.Read && (text[0] == "including" || text[0] == "include")
	if !opens || r.tool.Effect == scenario.Delete {
		return nil
	}
	text = text[1:min(len(text), most+1)]
	if end := slices.IndexFunc(text, func(word string) bool { return word == "by" || word == "given" || word == "if" || word == "note" }); end >= 0 {
		return text[:end]
	}
	return text
}

// where returns the parts of the tool's text that hold every word of the noun.
func (s subject) where(noun phrase) place {
	found := s.mentions[noun.last()]
	for _, word := range noun[:len(noun)-1] {
		found &= s.mentions[word] | beforeID
	}
	return found
}

// isSiblingOf reports whether the subject has an id of its own and shares only its
// last word with the id's noun, as a voice message does with a text message.
func (s subject) isSiblingOf(id *wantedID) bool {
	return id.noun.last() == s.noun.last() && len(s.own) > 0 && !slices.Contains(s.own, id.t) &&
		!s.noun.endsWith(id.noun) && !id.noun.endsWith(s.noun)
}
