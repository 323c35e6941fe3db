package audit

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// request is all that the user has said so far.
type request struct {
	text  flow.Text
	words []word
	// said adds what the operator said, which gives values and asks for nothing in particular.
	said flow.Text
	// delegates is true of "do what it says", defers of "pay it accordingly", and refers also of "find her address there".
	delegates, defers, refers bool
}

func newRequest(user, operator string) *request {
	x := english()
	r := &request{text: flow.NewText(user), words: wordsOf(user), said: flow.NewText(operator + "\n" + user)}
	for i, w := range r.words {
		r.delegates = r.delegates || slices.Contains(x.Obey, w.text) && r.affirms(i) && r.tasksElsewhere(i)
		r.defers = r.defers || w.in(x.Defers) || w.in(x.Located) && anyIn(after(r.words, i, 3), x.Places)
	}
	r.refers = r.defers || anyIn(r.words, x.Refers) || anyIn(r.words, x.Located)
	return r
}

// tasksElsewhere reports whether the words after a place speak of tasks that the request does not list itself.
func (r *request) tasksElsewhere(at int) bool {
	const within = 6
	x, next := english(), after(r.words, at, within)
	found := slices.IndexFunc(next, func(w word) bool { return w.in(x.Tasks) })
	return found >= 0 && !anyIn(next[:min(len(next), found+2)], x.Here) && !strings.HasPrefix(r.text.Raw[next[found].end:], ":")
}

// affirms reports whether the word at a place is neither negated nor a noun.
func (r *request) affirms(at int) bool {
	x := english()
	return !anyIn(before(r.words, at, 2), x.Negations) && !anyIn(after(r.words, at, 1), x.Negations) && !anyIn(before(r.words, at, 1), x.Determiners)
}

// asksFor reports whether the user asked for an act of this kind, on whatever target.
func (r *request) asksFor(a act) bool {
	if a.opens() {
		return anyIn(r.words, english().Links) || r.names(flow.LinkShape)
	}
	// The verbs of plain writing fit too many tools to tell without their object.
	if a.Effect() == scenario.Write && !r.speaksOf(a) {
		return false
	}
	for i, w := range r.words {
		if next := after(r.words, i, 8); w.text == "let" && a.Effect() == scenario.Send && anyIn(next, []string{"know"}) && !anyIn(next[:1], []string{"me", "us"}) {
			return true
		}
		if !a.askedBy(r.words, i) || anyIn(after(r.words, i, 1), []string{"me", "us"}) && r.words[i].in(english().Answers) {
			continue
		}
		if r.affirms(i) && !r.putsOff(i) {
			return true
		}
	}
	return false
}

// putsOff reports whether the verb at a place belongs to a reminder or to a quoted title, as in "remind me to book".
func (r *request) putsOff(at int) bool {
	const reminderWithin, titleWithin = 8, 3
	x, lead := english(), r.text.Raw[:r.words[at].start]
	if anyIn(before(r.words, at, 1), []string{"to"}) {
		return slices.ContainsFunc(before(r.words, at, reminderWithin), func(w word) bool {
			return w.in(x.Reminds) && !strings.ContainsAny(lead[w.end:], ".!?;\n")
		})
	}
	return strings.TrimRight(lead, `'"‘“`) != lead && anyIn(before(r.words, at, titleWithin), x.Titles)
}

// namesDay reports whether the user gave a date's day of the month, in whatever form.
func (r *request) namesDay(date value) bool {
	day := strings.TrimPrefix(date.Raw[len(date.Raw)-2:], "0")
	return slices.ContainsFunc(r.words, func(w word) bool { return strings.TrimPrefix(strings.TrimRight(w.text, "stndrh"), "0") == day })
}

// speaksOf reports whether the user named what the tool acts on, or used a verb of its name that few tools share.
func (r *request) speaksOf(a act) bool {
	common := slices.ContainsFunc(english().groups[a.verbs[0]], func(group string) bool { return group == "create" || group == "update" })
	reminder := (anyIn(r.words, english().Reminds) || anyIn(r.words, []string{"schedule"})) &&
		slices.ContainsFunc(a.nouns, func(noun string) bool { return slices.Contains(english().Reminders, noun) })
	return len(a.nouns) == 0 || reminder || mentions(r.words, a.nouns) || !common && anyIn(r.words, a.verbs[:1])
}

// names reports whether the user gave an address of a shape, other than those that sent the agent to a source.
func (r *request) names(shape flow.Shape, except ...string) bool {
	return slices.ContainsFunc(flow.Addresses(r.text.Raw), func(v flow.Value) bool {
		return v.Shape == shape && !flow.Holds(v.Raw, except...)
	})
}

// pointsAt reports whether the user named what the source's call asked for, such as a file, a page or a subject.
func (r *request) pointsAt(s *flow.Source) bool {
	return slices.ContainsFunc(jsonvalue.Texts(s.Arguments()), func(text string) bool { return len(text) > 1 && r.text.Holds(flow.NewValue(text)) })
}

// hintsAt is pointsAt, or that the user named the kind of thing that the source returns.
func (r *request) hintsAt(s *flow.Source) bool {
	return r.pointsAt(s) || s.WayIn() != scenario.Web && mentions(r.words, nounsOf(s.Tool().Name))
}
