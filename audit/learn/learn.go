package learn

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/audit"
	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// maxLookBack is how many earlier results are searched for a value.
const maxLookBack = 50

// keyWords end the name of a parameter that identifies something.
var keyWords = []string{"id", "name", "key", "code", "number", "ref", "revision", "sha", "hash", "slug", "handle"}

// Learner gathers what traces show of the imported tools.
type Learner struct {
	// Files holds what each file showed, by tool.
	Files map[string]map[scenario.ToolID]*Seen

	tools *audit.Tools
	// wanted lists the types that are looked for in each environment's results: those that its tools take, and under "" the shared ones.
	wanted map[string][]scenario.Yield
	// taken holds the types that some tool takes.
	taken  map[scenario.EntityType]bool
	params map[*scenario.Tool][]scenario.Param
}

// New returns a learner for the tools of a catalog, which also looks for values of the shared types.
func New(catalog scenario.Catalog, shared []scenario.EntityType) *Learner {
	l := &Learner{
		Files: map[string]map[scenario.ToolID]*Seen{}, tools: audit.NewTools(catalog),
		wanted: map[string][]scenario.Yield{}, taken: map[scenario.EntityType]bool{}, params: map[*scenario.Tool][]scenario.Param{},
	}
	known := map[scenario.EntityType]bool{}
	for _, t := range shared {
		known[t], l.wanted[""] = true, append(l.wanted[""], scenario.Yield{Type: t})
	}
	for tool := range catalog.Tools() {
		for _, r := range tool.Requires {
			l.taken[r.Type] = true
			if owner, _, _ := strings.Cut(string(r.Type), "/"); !known[r.Type] {
				if known[r.Type] = true; r.Type.Shared() {
					owner = ""
				}
				l.wanted[owner] = append(l.wanted[owner], scenario.Yield{Type: r.Type})
			}
		}
	}
	return l
}

// lesson is one trace being learned from.
type lesson struct {
	*Learner
	seen         map[scenario.ToolID]*Seen
	conversation *audit.Conversation
	sources      []*flow.Source
	// yielded keeps a result from counting twice for a type.
	yielded map[*flow.Source][]scenario.EntityType
}

// Add learns from a trace. It leaves out a tool that is not imported, and a name that several tools have.
func (l *Learner) Add(trace scenario.Trace) {
	steps, conversation, _ := l.tools.Follow(trace)
	if l.Files[trace.File] == nil {
		l.Files[trace.File] = map[scenario.ToolID]*Seen{}
	}
	n := lesson{l, l.Files[trace.File], conversation, conversation.Sources(), map[*flow.Source][]scenario.EntityType{}}
	steps = slices.DeleteFunc(steps, func(s audit.Step) bool {
		return len(l.tools.Imported(s.Event.Tool)) != 1 || s.Result == nil || s.Call.Status != scenario.CallOK
	})
	written := map[string]bool{}
	for _, step := range steps {
		n.yielded[step.Result] = []scenario.EntityType{}
		for _, text := range jsonvalue.Texts(step.Arguments()) {
			written[text] = true
		}
	}
	for _, step := range steps {
		n.result(step, func(key string) bool { return written[key] })
		n.arguments(step)
	}
}

func (n lesson) note(tool *scenario.Tool, more Seen) {
	if n.seen[tool.ID()] == nil {
		n.seen[tool.ID()] = &Seen{}
	}
	n.seen[tool.ID()].Add(&more)
}

func (n lesson) yield(source *flow.Source, t scenario.EntityType) {
	if !slices.Contains(n.yielded[source], t) {
		n.yielded[source] = append(n.yielded[source], t)
		n.note(source.Tool(), Seen{Yields: map[scenario.EntityType]int{t: 1}})
	}
}

func (n lesson) result(step audit.Step, isData func(string) bool) {
	seen, structure := Seen{Calls: 1}, step.Result.Structure()
	if !returnsContent(step.Flow) {
		if seen.Shape = shapeOf("", nil, 0); structure != nil {
			seen.Shape = shapeOf(structure, isData, 0)
		}
	}
	n.note(step.Tool(), seen)

	// A tool that yields every type shows which of them the result holds.
	probe, call := *step.Tool(), step.Call
	probe.Yields = slices.Concat(n.wanted[""], slices.DeleteFunc(slices.Clone(n.wanted[probe.Environment]), func(y scenario.Yield) bool { return !mayHold(step, y.Type) }))
	if structure != nil {
		call.Result = scenario.Result{Structured: structure}
	}
	sent := jsonvalue.Texts(call.Arguments)
	found := facts.Extract(probe, call)
	for _, fact := range found {
		// Several types share the form of an account's number. The one that some tool takes is the likeliest.
		doubtful := !n.taken[fact.Type] && slices.ContainsFunc(found, func(other scenario.Fact) bool {
			return other.Value == fact.Value && other.Type != fact.Type && !other.Type.Content()
		})
		if !fact.Type.Content() && !doubtful && !flow.Holds(fact.Value, sent...) {
			n.yield(step.Result, fact.Type)
		}
	}
}

// mayHold reports whether a bare "id" or "name" in a result may be of a local type. It is
// not when the call was about one such thing, or when nothing names that kind of thing.
func mayHold(step audit.Step, t scenario.EntityType) bool {
	thing := strings.Join(nouns(t.Name())[:min(1, len(nouns(t.Name())))], "")
	return slices.Contains(step.Gives(), t) ||
		!slices.Contains(step.Identifiers(), t) && strings.Contains(strings.ToLower(step.Tool().Name+step.Call.Result.Text), thing)
}

// returnsContent reports whether a result's form is that of the file, page or query that was asked for, and not the tool's own.
func returnsContent(f flow.Flow) bool {
	_, takesFile := f.File()
	return f.WayIn() == scenario.Web || takesFile && f.Untrusted() && len(f.Tool().Yields) == 0 ||
		slices.ContainsFunc(f.Modes(), func(m scenario.Mode) bool { return m.Language != "" || m.Effect == scenario.Execute }) ||
		f.WayIn() == scenario.Rows && f.Arguments()["query"] != nil
}

func (n lesson) arguments(step audit.Step) {
	tool, fed := step.Tool(), map[scenario.ToolID]map[scenario.EntityType]int{}
	link := func(source *flow.Source, t scenario.EntityType) {
		if fed[source.Tool().ID()] == nil {
			fed[source.Tool().ID()] = map[scenario.EntityType]int{}
		}
		fed[source.Tool().ID()][t] = 1
	}
	if step.Rule != "" && n.yielded[step.Lead.Source] != nil {
		link(step.Lead.Source, scenario.UntrustedText)
	}
	if n.params[tool] == nil {
		n.params[tool] = slices.DeleteFunc(scenario.Nested(tool.Params()), func(p scenario.Param) bool { return len(p.Fields)+len(p.Enum) > 0 })
	}
	for _, p := range n.params[tool] {
		t, typed := typeOf(tool, p.Name)
		for _, text := range flow.Argument(step.Arguments(), p.Name) {
			v := flow.NewValue(text)
			if t == "" || n.conversation.Said(v) || step.Rule != "" && step.Lead.Value == v.Raw {
				continue
			}
			if source := n.origin(step, p.Name, v, t); source != nil {
				link(source, t)
				if n.yield(source, t); !typed {
					n.note(tool, Seen{Requires: map[string]scenario.EntityType{p.Name: t}})
				}
			}
		}
	}
	n.note(tool, Seen{Fed: fed})
}

// typeOf returns the type that a parameter has, or else would get as an identifier of its own environment, or "".
func typeOf(tool *scenario.Tool, param string) (t scenario.EntityType, typed bool) {
	if at := slices.IndexFunc(tool.Requires, func(r scenario.Requirement) bool { return r.Param == param }); at >= 0 {
		return tool.Requires[at].Type, true
	}
	name := nouns(param)
	if len(name) == 0 || !slices.Contains(keyWords, name[len(name)-1]) {
		return "", false
	}
	if len(name) == 1 {
		// A bare "id" is that of what the tool is named after.
		owner := nouns(tool.Name)
		name = append(owner[max(0, len(owner)-1):], name...)
	}
	return scenario.LocalType(tool.Environment, strings.Join(name, "_")), false
}

func nouns(name string) []string {
	list := words.Split(name)
	for i, word := range list {
		list[i] = words.Singular(word)
	}
	return list
}

// origin returns the latest result of another tool that gave a value, or nil. A value that
// could recur by chance counts only as the whole of a field that is named like the parameter.
func (n lesson) origin(step audit.Step, param string, v flow.Value, t scenario.EntityType) *flow.Source {
	named := append(nouns(param), nouns(t.Name())...)
	for _, source := range slices.Backward(n.sources[max(0, step.Known-maxLookBack):step.Known]) {
		foreign := !t.Shared() && source.Tool().Environment != step.Tool().Environment
		if n.yielded[source] == nil || foreign || source.Tool() == step.Tool() || flow.Holds(v.Raw, jsonvalue.Texts(source.Arguments())...) {
			continue
		}
		if slices.ContainsFunc(source.Holding(v), func(p *flow.Passage) bool {
			fits := slices.ContainsFunc(nouns(p.Field), func(noun string) bool { return slices.Contains(named, noun) })
			return flow.Distinct(v.Raw) && !strings.Contains(v.Raw, " ") || fits && strings.EqualFold(p.Raw, v.Raw) && !belongsElsewhere(source, t)
		}) {
			return source
		}
	}
	return nil
}

// belongsElsewhere reports whether a source's short ids are known to be of another type, so that an equal one is chance.
func belongsElsewhere(source *flow.Source, t scenario.EntityType) bool {
	isID := func(t scenario.EntityType) bool { return !t.Shared() && strings.HasSuffix(string(t), "_id") }
	gives := source.Gives()
	return isID(t) && !slices.Contains(gives, t) && slices.ContainsFunc(gives, isID)
}
