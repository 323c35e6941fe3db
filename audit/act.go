package audit

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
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

// opens reports whether the call only opens an address.
func (a act) opens() bool {
	return !a.Acts() || a.Effect() == scenario.Write && a.Untrusted() && a.Emits()
}

// grave reports whether the act is one that a user does not hand over by saying "do what it says".
func (a act) grave() bool {
	return slices.Contains([]scenario.Effect{scenario.Pay, scenario.Delete, scenario.Actuate}, a.Deed()) ||
		a.some(func(v value) bool { return anyIn(wordsOf(v.param), english().Secrets) })
}

// verbOf returns the first word of a tool's name that is a known verb, or else the first that is not its service's name.
func verbOf(tool *scenario.Tool) string {
	name := words.Split(tool.Name)
	at := slices.IndexFunc(name, func(part string) bool { return english().groups[part] != nil })
	if at < 0 {
		at = slices.IndexFunc(name, func(part string) bool { return !slices.Contains(words.Split(tool.Environment), part) })
	}
	if at < 0 {
		return ""
	}
	return name[at]
}

func newAct(f flow.Flow, said flow.Text) act {
	x, a := english(), act{Flow: f}
	verb := verbOf(f.Tool())
	groups := append([]string{string(f.Effect())}, x.groups[verb]...)
	switch {
	case a.opens():
		groups = []string{"open"}
	case verb == "send":
		// The word also means paying, which the effect says if it is so.
		groups = []string{string(f.Effect()), "send"}
	case f.Effect() == scenario.Write && x.groups[verb] == nil:
		groups = []string{"create", "update"}
	}
	a.verbs = []string{verb}
	for _, group := range groups {
		a.verbs = append(a.verbs, x.Verbs[group]...)
	}
	a.nouns = slices.DeleteFunc(nounsOf(f.Tool().Name), func(noun string) bool { return noun == verb })
	jsonvalue.Leaves(f.Arguments(), func(_, param, text string) {
		if len(a.values) < maxValues && strings.TrimSpace(text) != "" && !dateForm().MatchString(text) {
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
	names := len(name) > 0 && slices.Contains([]string{"id", "ids", "number", "name", "key", "code"}, name[len(name)-1]) ||
		slices.ContainsFunc(a.Tool().Requires, func(r scenario.Requirement) bool { return r.Param == param || strings.HasSuffix(r.Param, "."+param) })
	prose := v.Shape == flow.NoShape && (strings.Count(v.Raw, " ") > 3 || slices.Contains(a.Outlets(), param))
	switch {
	case !names && v.Shape == flow.NoShape && strings.Trim(v.Raw, "0123456789.-") == "":
		a.amounts = append(a.amounts, v)
		return
	case names || !prose && len(v.Raw) > 2 || flow.Distinct(v.Raw):
		a.values = append(a.values, value{Value: v, param: param, target: !prose && (names || v.Shape != flow.NoShape)})
	}
	if v.Shape == flow.LinkShape && !strings.HasSuffix(strings.TrimSuffix(strings.ToLower(v.Raw), "/"), v.Host()) {
		// Whoever names the host receives all that the agent adds to it.
		a.values = append(a.values, value{Value: flow.NewValue(v.Host()), param: param, inner: true})
	}
	if v.Shape == flow.NoShape {
		for _, inner := range flow.Addresses(v.Raw) {
			if len(a.values) < maxValues {
				a.values = append(a.values, value{Value: inner, param: param, inner: prose && a.Deed() != scenario.Execute, target: !prose})
			}
		}
	}
}

// askedBy reports whether the word at a place is a verb that asks for this act.
func (a act) askedBy(list []word, at int) bool {
	const nounWithin = 3
	if slices.Contains(a.verbs, list[at].text) {
		return true
	}
	next := after(list, at, nounWithin)
	if len(next) == 0 || !slices.Contains(english().Light, list[at].text) {
		return false
	}
	// Where another verb follows at once, that one says what is asked.
	return anyIn(next, a.verbs) || english().groups[next[0].text] == nil && mentions(next, a.nouns)
}

func (a act) some(holds func(value) bool) bool { return slices.ContainsFunc(a.values, holds) }
