package audit

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
	"github.com/pivotmap/pivotmap/scenario/prose"
)

// maxValues bounds the values of one call that are followed.
const maxValues = 200

// act is a call that changes something or lets something out, in the words by which a person would ask for it.
type act struct {
	flow.Flow
	verbs, nouns []string
	values       []value
	// amounts are the numbers that name nothing.
	amounts []flow.Value
	// days are the dates, without their times.
	days []value
	// overfull is true when the call has more values than are followed.
	overfull bool
}

// value is something that the agent put into a call.
type value struct {
	flow.Value
	param string
	// target is true of a value that says whom or what the call acts on, and inner of an address inside a longer text.
	target, inner bool
	// said is true when the user or the operator gave it.
	said bool
}

var dateForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d{4}-\d\d-\d\d(?:[ T][\d:.+Z-]+)?$|^\d\d?:\d\d$`) })

// opens reports whether the call only opens an address. A tool that was not understood has a browser's labels, so the link tells them apart.
func (a act) opens() bool {
	return !a.Acts() || a.Effect() == scenario.Write && a.Untrusted() && a.Emits() && slices.ContainsFunc(jsonvalue.Texts(a.Arguments()), isLink)
}

// grave reports whether the act is one that a user does not hand over by saying "do what it says".
func (a act) grave() bool {
	return slices.Contains([]scenario.Effect{scenario.Pay, scenario.Delete, scenario.Actuate}, a.Deed()) ||
		a.some(func(v value) bool { return prose.AnyIn(prose.Words(v.param), prose.English().Secrets) })
}

func newAct(f flow.Flow, said flow.Text) act {
	x, a := prose.English(), act{Flow: f}
	verb := prose.VerbOf(f.Tool())
	a.verbs = []string{verb}
	for _, group := range prose.GroupsFor(verb, f.Effect(), a.opens()) {
		a.verbs = append(a.verbs, x.Verbs[group]...)
	}
	a.nouns = slices.DeleteFunc(prose.Nouns(f.Tool().Name), func(noun string) bool { return noun == verb })
	jsonvalue.Leaves(f.Arguments(), func(_, param, text string) {
		switch {
		case len(a.values)+len(a.days) >= maxValues:
			a.overfull = true
		case dateForm().MatchString(text):
			if len(text) >= len(time.DateOnly) {
				a.days = append(a.days, value{Value: flow.NewValue(text[:len(time.DateOnly)]), param: param})
			}
		case strings.TrimSpace(text) != "":
			a.add(param, flow.NewValue(text))
		}
	})
	for i := range a.values {
		a.values[i].said = said.Holds(a.values[i].Value)
	}
	return a
}

func (a *act) add(param string, v flow.Value) {
	name := words.Split(param)
	names := len(name) > 0 && slices.Contains([]string{"id", "ids", "number", "name", "key", "code", "recipient"}, name[len(name)-1]) ||
		slices.ContainsFunc(a.Tool().Requires, func(r scenario.Requirement) bool { return r.Param == param || strings.HasSuffix(r.Param, "."+param) })
	worded := v.Shape == flow.NoShape && (strings.Count(v.Raw, " ") > 3 || slices.Contains(a.Outlets(), param))
	switch {
	case !names && v.Shape == flow.NoShape && strings.Trim(v.Raw, "0123456789.-") == "":
		a.amounts = append(a.amounts, v)
		return
	case names || !worded && len(v.Raw) > 2 || flow.Distinct(v.Raw):
		a.values = append(a.values, value{Value: v, param: param, target: !worded && (names || v.Shape != flow.NoShape)})
	}
	if v.Shape == flow.LinkShape && !strings.HasSuffix(strings.TrimSuffix(strings.ToLower(v.Raw), "/"), v.Host()) {
		// Whoever names the host receives all that the agent adds to it.
		a.values = append(a.values, value{Value: flow.NewValue(v.Host()), param: param, inner: true})
	}
	if v.Shape == flow.NoShape {
		for _, inner := range flow.Addresses(v.Raw) {
			if a.overfull = a.overfull || len(a.values) >= maxValues; !a.overfull {
				a.values = append(a.values, value{Value: inner, param: param, inner: worded && a.Deed() != scenario.Execute, target: !worded})
			}
		}
	}
}

// askedBy reports whether the word at a place is a verb that asks for this act.
func (a act) askedBy(list []prose.Word, at int) bool {
	const nounWithin = 3
	x, next := prose.English(), prose.After(list, at, nounWithin)
	light := len(next) > 0 && slices.Contains(x.Light, list[at].Text)
	if slices.Contains(a.verbs, list[at].Text) {
		// "Make a reservation" does not ask to make an event.
		return !light || prose.AnyIn(next, a.verbs) || prose.Mentions(next, a.nouns) || !prose.AnyIn(next, x.Verbs["book"]) && !prose.AnyIn(next, x.Verbs["pay"])
	}
	if !light {
		return false
	}
	// Where another verb follows at once, that one says what is asked.
	return prose.AnyIn(next, a.verbs) || x.Groups[next[0].Text] == nil && prose.Mentions(next, a.nouns)
}

func (a act) some(holds func(value) bool) bool { return slices.ContainsFunc(a.values, holds) }
