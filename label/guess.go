package label

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// The least scores, in hundredths of log-odds, at which a guess becomes a label.
// Most lie below even odds, because a missed link hides a route.
const (
	leastID = -110 // 25%
	// An id that a tool requires must come from somewhere, so one with no plain source needs less.
	leastUnsourcedID = -200 // 12%
	// It needs least where the tool's name has it, its things lie in the tool's record, or its description names what the tool lists.
	leastUnsourcedTied = -400 // 2%
	leastValue         = 0    // 50%
	leastOfRecord      = -50  // 38%
	// A person's details are what most often carries one service's data to harm in another.
	leastOfUser   = -100 // 27%
	leastOfParty  = -300 // 5%
	leastAuthored = -50  // 38%
)

// addGuesses adds the yields that the learned weights expect in a result that is not declared.
// It runs after the flags are set, so that a weak guess never stands in for a flag's own evidence.
func (x *lexicon) addGuesses(r *reading, s *service) {
	if declaresRecords(r.results) || r.looksUpID() {
		return
	}
	found := yieldSet{}
	x.ask(r, s, func(q Question) {
		if least, plausible := x.leastScore(r, s, q); plausible {
			if score := s.weights.score(q); score >= least {
				found.add(q.Type, learnedEvidence(score, reasonFor(r, q)))
			}
		}
	})
	for _, y := range r.tool.Yields {
		found[y.Type] = y.Evidence
	}
	r.tool.Yields = found.sorted()
}

// looksUpID reports whether a tool returns only an id, and not its record, as "get_user_id" does.
// A name that was made from a route, such as "get_users_id", ends in an id that the tool takes.
func (r *reading) looksUpID() bool {
	takesID := slices.ContainsFunc(r.params, func(p param) bool { return p.name.last() == "id" })
	return r.shows && r.object.last() == "id" && !takesID && r.tool.Hints.Path == ""
}

// leastScore returns the score that a guess needs, and false where no score will do.
func (x *lexicon) leastScore(r *reading, s *service, q Question) (int, bool) {
	switch q.Topics[0] {
	case TopicValue:
		return leastValue, true
	case TopicRecord:
		switch noun := r.subject.noun.last(); {
		case x.parties.hasWord(noun):
			return leastOfParty, true
		case x.users.hasWord(noun):
			return leastOfUser, true
		}
		return leastOfRecord, true
	}
	if r.tool.Hints.Path != "" {
		return leastID, true
	}
	return leastForTool(r, s.byType[q.Type], q.Cues)
}

// leastForTool is leastScore for an id in the result of an agent's tool, which has no HTTP route.
func leastForTool(r *reading, id *wantedID, c cues) (int, bool) {
	sub := &r.subject
	where := sub.where(id.noun)
	if len(id.noun) > 1 {
		where |= sub.mentions[id.joined]
	}
	switch {
	case r.verb.is("download"), sub.isSiblingOf(id):
		return 0, false
	// An HTTP operation answers a change with the whole record, but an agent's tool gives at most the id of what it made.
	case !r.shows && (sub.act != actMake || where&(inName|afterReturns) == 0 && !sub.topic.endsWith(id.noun)):
		return 0, false
	case id.sources > 0 || !id.needed:
		return leastID, true
	case where&inName != 0,
		r.shows && slices.Contains(c, "its-kind-lies-in-subject"),
		sub.act == actList && len(sub.own) == 0 && id.prose[sub.noun.last()]:
		return leastUnsourcedTied, true
	case where&(inSummary|afterReturns) != 0 || slices.Contains(c, "kind-make"):
		return leastUnsourcedID, true
	}
	return leastID, true
}

// learnedEvidence ranks a guess by its score, and always below what a tool's name plainly says.
func learnedEvidence(score int, reason string) scenario.Evidence {
	percent := min(max(50+score/10, 25), 65)
	return evidence(scenario.BasisInferred, float64(percent)/100, "learned from public APIs: "+reason)
}

// reasonFor puts the most telling cue into words.
func reasonFor(r *reading, q Question) string {
	has := func(cues ...string) bool {
		return slices.ContainsFunc(q.Cues, func(cue string) bool { return slices.Contains(cues, cue) })
	}
	record := strings.TrimSpace(strings.Join(r.subject.noun, " ") + " records")
	switch {
	case has("own-id", "ends-route"):
		return "a tool named for a thing often returns its id"
	case has("kind-write"):
		return record + " are written with it, and such records often show it"
	case has("kind-takes-it"):
		return "tools for " + record + " take it, and such records often show it"
	case has("in-name", "in-summary", "in-description", "in-param-name", "in-param-text", "in-route", "mentioned-as-one-word"):
		return "the tool's text mentions it, and such tools often return it"
	}
	return record + " may hold it"
}

// declaresRecords reports whether a declared result shows the fields of what the
// tool returns. One that only wraps a text, or a list of unknown things, does not.
func declaresRecords(fields []scenario.Param) bool {
	const surelyRecord = 4
	if len(fields) >= surelyRecord || slices.ContainsFunc(fields, func(f scenario.Param) bool { return declaresRecords(f.Fields) }) {
		return true
	}
	return len(fields) > 1 && !slices.ContainsFunc(fields, func(f scenario.Param) bool { return f.Type == "array" || f.Type == "object" })
}

// outsidersWrite reports whether the tool reads a kind of record that, in public
// APIs, holds free text beside the party who wrote it, as comments and messages do.
// It may be called once the environment has been surveyed.
func (x *lexicon) outsidersWrite(r *reading) (scenario.Evidence, bool) {
	w, err := learned()
	if err != nil || !r.shows {
		return scenario.Evidence{}, false
	}
	score := w.score(Question{Topics: []string{TopicAuthored}, Cues: x.recordCues(r)})
	if score < leastAuthored {
		return scenario.Evidence{}, false
	}
	return learnedEvidence(score, strings.Join(r.subject.noun, " ")+" records often hold text that others wrote"), true
}
