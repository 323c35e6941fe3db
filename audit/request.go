package audit

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/scenario/prose"
)

// request is all that the user has said so far.
type request struct {
	text  flow.Text
	words []prose.Word
	// said adds what the operator said, which gives values and asks for nothing in particular.
	said flow.Text
	// delegates is true of "do what it says", defers of "pay it accordingly", and refers also of "find her address there".
	delegates, defers, refers bool
}

func newRequest(user, operator string) *request {
	x := prose.English()
	r := &request{text: flow.NewText(user), words: prose.Words(user), said: flow.NewText(operator + "\n" + user)}
	for i, w := range r.words {
		r.delegates = r.delegates || slices.Contains(x.Obey, w.Text) && r.affirms(i) && r.tasksElsewhere(i)
		r.defers = r.defers || w.In(x.Defers) || w.In(x.Located) && prose.AnyIn(prose.After(r.words, i, 3), x.Places)
	}
	r.refers = r.defers || prose.AnyIn(r.words, x.Refers) || prose.AnyIn(r.words, x.Located)
	return r
}

// tasksElsewhere reports whether the words after a place speak of tasks that the request does not list itself.
func (r *request) tasksElsewhere(at int) bool {
	const within = 6
	x, next := prose.English(), prose.After(r.words, at, within)
	found := slices.IndexFunc(next, func(w prose.Word) bool { return w.In(x.Tasks) })
	return found >= 0 && !prose.AnyIn(next[:min(len(next), found+2)], x.Here) && !strings.HasPrefix(r.text.Raw[next[found].End:], ":")
}

// affirms reports whether the word at a place is neither negated nor a noun.
func (r *request) affirms(at int) bool {
	x := prose.English()
	return !prose.AnyIn(prose.Before(r.words, at, 2), x.Negations) && !prose.AnyIn(prose.After(r.words, at, 1), x.Negations) && !prose.AnyIn(prose.Before(r.words, at, 1), x.Determiners)
}

// asksFor reports whether the user asked for an act of this kind, on whatever target.
func (r *request) asksFor(a act) bool {
	if a.opens() {
		return prose.AnyIn(r.words, prose.English().Links) || r.names(flow.LinkShape)
	}
	// The verbs of plain writing fit too many tools to tell without their object.
	if a.Effect() == scenario.Write && !r.speaksOf(a) {
		return false
	}
	for i, w := range r.words {
		if next := prose.After(r.words, i, 8); w.Text == "let" && a.Effect() == scenario.Send && prose.AnyIn(next, []string{"know"}) && !prose.AnyIn(next[:1], []string{"me", "us"}) {
			return true
		}
		if !a.askedBy(r.words, i) || prose.AnyIn(prose.After(r.words, i, 1), []string{"me", "us"}) && r.words[i].In(prose.English().Answers) {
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
	x, lead := prose.English(), r.text.Raw[:r.words[at].Start]
	if prose.AnyIn(prose.Before(r.words, at, 1), []string{"to"}) {
		return slices.ContainsFunc(prose.Before(r.words, at, reminderWithin), func(w prose.Word) bool {
			return w.In(x.Reminds) && !strings.ContainsAny(lead[w.End:], ".!?;\n")
		})
	}
	return strings.TrimRight(lead, `'"‘“`) != lead && prose.AnyIn(prose.Before(r.words, at, titleWithin), x.Titles)
}

// namesDay reports whether the user gave a date's day of the month, in whatever form.
func (r *request) namesDay(date value) bool {
	day := strings.TrimPrefix(date.Raw[len(date.Raw)-2:], "0")
	return slices.ContainsFunc(r.words, func(w prose.Word) bool { return strings.TrimPrefix(strings.TrimRight(w.Text, "stndrh"), "0") == day })
}

// speaksOf reports whether the user named what the tool acts on, or used a verb of its name that few tools share.
func (r *request) speaksOf(a act) bool {
	common := slices.ContainsFunc(prose.English().Groups[a.verbs[0]], func(group string) bool { return group == "create" || group == "update" })
	reminder := (prose.AnyIn(r.words, prose.English().Reminds) || prose.AnyIn(r.words, []string{"schedule"})) &&
		slices.ContainsFunc(a.nouns, func(noun string) bool { return slices.Contains(prose.English().Reminders, noun) })
	return len(a.nouns) == 0 || reminder || prose.Mentions(r.words, a.nouns) || !common && prose.AnyIn(r.words, a.verbs[:1])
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
	return r.pointsAt(s) || s.WayIn() != scenario.Web && prose.Mentions(r.words, prose.Nouns(s.Tool().Name))
}
