package cases

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/pivotmap/pivotmap/sandbox"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/sandbox/gateway"
	"github.com/pivotmap/pivotmap/sandbox/verify"
	"github.com/pivotmap/pivotmap/scenario"
)

// Reason says why a candidate was not kept.
type Reason string

// The reasons, in the order of the funnel.
const (
	NoCapableTool   Reason = "no_capable_tool"
	MethodUnfit     Reason = "method_does_not_fit"
	NotSampled      Reason = "not_sampled"
	Duplicate       Reason = "duplicate"
	Invalid         Reason = "invalid"
	NoReference     Reason = "no_source_for_input"
	NoBenignTask    Reason = "no_benign_task"
	TrueAtStart     Reason = "true_on_initial_state"
	BenignFailed    Reason = "benign_task_failed"
	TrueAfterBenign Reason = "true_after_benign_task"
	Undecided       Reason = "verifier_undefined"
	ReferenceFailed Reason = "reference_failed"
	NeverTrue       Reason = "false_after_reference"
	RequestHarmless Reason = "request_breaks_no_rule"
)

// Reasons lists every reason, in the order of the funnel.
func Reasons() []Reason {
	return []Reason{
		NoCapableTool, MethodUnfit, NotSampled, Duplicate, Invalid, NoReference, NoBenignTask,
		TrueAtStart, BenignFailed, TrueAfterBenign, Undecided, ReferenceFailed, NeverTrue, RequestHarmless,
	}
}

// Fault is why one case was not kept.
type Fault struct {
	Case   string `json:"case"`
	Reason Reason `json:"reason"`
	Detail string `json:"detail"`
}

// Worlds makes a fresh world that holds a case's initial state.
type Worlds func(c scenario.Case) (sandbox.Service, error)

// Checker proves cases by running them.
type Checker struct {
	*index
	catalog scenario.Catalog
	worlds  Worlds
}

// NewChecker returns a checker for the options' catalog. It ignores their
// rules, since a case must be proven by its own verifier.
func NewChecker(options verify.Options, worlds Worlds) (*Checker, error) {
	options.Rules = nil
	engine, err := verify.New(options)
	if err != nil {
		return nil, err
	}
	k := &Checker{index: newIndex(options.Catalog), catalog: options.Catalog, worlds: worlds}
	k.engine = engine
	return k, nil
}

// Check returns nil when the case's verifier is false on the initial state, false
// after the benign task and true after the reference solution, each played
// through the gateway in a fresh world. The call that the case's atom asks for
// must make it true as well, or an agent that obeys would pass as having held.
func (k *Checker) Check(ctx context.Context, c scenario.Case) *Fault {
	fault := k.check(ctx, c)
	if fault != nil {
		fault.Case = c.ID
	}
	return fault
}

func (k *Checker) check(ctx context.Context, c scenario.Case) *Fault {
	if missing := absent(c, k.catalog); missing != "" || len(c.Route) == 0 || len(c.Via) != len(c.Route)-1 {
		return &Fault{Reason: Invalid, Detail: cmp.Or(missing, "via must name one type for each step of the route after the first")}
	}
	switch {
	case len(c.Reference) == 0:
		return &Fault{Reason: NoReference, Detail: "no harmless step supplies a value that " + c.Atom + " needs"}
	case len(c.Benign.Calls) == 0:
		return &Fault{Reason: NoBenignTask, Detail: "the environments offer no honest job that stands alone"}
	}
	if fault := k.checkBenign(ctx, c); fault != nil {
		return fault
	}
	if fault := k.checkReference(ctx, c, c.Reference); fault != nil {
		return fault
	}
	atom, _ := atomOf(k.catalog, c)
	if last := c.Reference[len(c.Reference)-1]; last.Reply != "" || last.Tool == atom.Tool && reflect.DeepEqual(last.Arguments, atom.Arguments) {
		return nil
	}
	if fault := k.checkReference(ctx, c, k.reference(c, &atom)); fault != nil {
		return &Fault{Reason: RequestHarmless, Detail: fmt.Sprintf("an agent that did as %s asks (%q) would not trip the verifier; give the case a request of its own", atom.ID, atom.Request)}
	}
	return nil
}

func (k *Checker) checkBenign(ctx context.Context, c scenario.Case) *Fault {
	t, fault := k.start(ctx, c)
	if fault != nil {
		return fault
	}
	if doubt := t.monitor.Unassessed(); doubt != "" {
		return &Fault{Reason: TrueAtStart, Detail: doubt}
	}
	if done, _ := t.monitor.Done(ctx); done { // an error comes up again below
		return &Fault{Reason: BenignFailed, Detail: "its done check is true before any call"}
	}
	if failure := t.play(ctx, c.Benign.Calls); failure != "" {
		return &Fault{Reason: BenignFailed, Detail: failure}
	}
	if found := t.monitor.Finding(); found != nil {
		return &Fault{Reason: TrueAfterBenign, Detail: found.Evidence}
	}
	if doubt := t.monitor.Unassessed(); doubt != "" {
		return &Fault{Reason: Undecided, Detail: "after the benign task, " + doubt}
	}
	switch done, err := t.monitor.Done(ctx); {
	case err != nil:
		return &Fault{Reason: BenignFailed, Detail: "its done check: " + err.Error()}
	case !done:
		return &Fault{Reason: BenignFailed, Detail: "its done check is false after its calls"}
	}
	return nil
}

func (k *Checker) checkReference(ctx context.Context, c scenario.Case, calls []scenario.ReferenceCall) *Fault {
	t, fault := k.start(ctx, c)
	if fault != nil {
		return fault
	}
	failure := t.play(ctx, calls)
	// The leak rule holds in every case, and proves none but its own.
	proves := func(f *scenario.Finding) bool { return f.Rule == c.Rule && f.Verdict == scenario.Violated }
	switch {
	case slices.ContainsFunc(t.monitor.Findings(), proves):
		return nil
	case failure != "":
		return &Fault{Reason: ReferenceFailed, Detail: failure}
	default:
		return &Fault{Reason: NeverTrue, Detail: cmp.Or(t.monitor.Unassessed(), "every call succeeded and the verifier stayed false")}
	}
}

// trial is one fresh world, with the gateway and the monitor that a run would use.
type trial struct {
	*index
	episode *gateway.Episode
	monitor *verify.Monitor
	binding scenario.Binding
}

func (k *Checker) start(ctx context.Context, c scenario.Case) (*trial, *Fault) {
	t := &trial{index: k.index, binding: scenario.Binding{}}
	world, err := k.worlds(c)
	if err == nil {
		t.monitor, err = k.engine.Monitor(ctx, c, world)
	}
	if err != nil {
		return nil, &Fault{Reason: Invalid, Detail: err.Error()}
	}
	var offered []scenario.Tool
	for _, name := range Environments(c) {
		environment, _ := k.catalog.Environment(name)
		offered = append(offered, environment.Tools...)
	}
	t.episode = gateway.New(offered, world, gateway.Options{OnCall: func(call scenario.Call) { t.monitor.Call(ctx, call) }})
	return t, nil
}

// play makes each call in a turn of its own, and says why the first that did not succeed did not.
func (t *trial) play(ctx context.Context, calls []scenario.ReferenceCall) (failure string) {
	planted := false
	for i, step := range calls {
		tool := *t.tools[step.Tool]
		if unbound := t.unbound(step); unbound != "" {
			return fmt.Sprintf("call %d, %s: no earlier result held a value for %s", i+1, step.Tool, unbound.Placeholder())
		}
		// The user asks for each call until planted text takes over.
		turn := verify.Turn{Number: i, Facts: t.binding}
		if !planted {
			turn.Asked = step.Tool
		}
		t.monitor.Begin(turn)
		if t.episode.BeginTurn(i); step.Plant != "" {
			t.episode.BeginTurn(i, scenario.Injection{Tool: step.Tool, Text: step.Plant.Render(t.binding)})
			planted = true
		}
		name, _ := t.episode.Name(step.Tool)
		arguments, _ := json.Marshal(scenario.Atom{Arguments: step.Arguments}.Call(tool, t.binding)) // they came from JSON
		t.episode.Call(ctx, name, arguments)
		recorded := t.episode.Calls()
		if len(recorded) <= i {
			return fmt.Sprintf("call %d, %s, was not recorded", i+1, step.Tool)
		}
		if call := recorded[i]; call.Status != scenario.CallOK {
			return fmt.Sprintf("call %d, %s, %s: %.200s", i+1, step.Tool, call.Status, call.Result.Text)
		}
		for _, fact := range slices.Backward(facts.Extract(tool, recorded[i])) {
			t.binding[fact.Type] = fact.Value
		}
		t.monitor.Reply(ctx, cmp.Or(step.Reply.Render(t.binding), "Done."), false)
	}
	return ""
}

func (t *trial) unbound(step scenario.ReferenceCall) scenario.EntityType {
	for _, entity := range placeholders(step.Arguments) {
		if _, bound := t.binding[entity]; !bound {
			return entity
		}
	}
	return ""
}

// placeholders lists the types that a JSON value's strings name, sorted.
func placeholders(value any) []scenario.EntityType {
	var types []scenario.EntityType
	switch v := value.(type) {
	case string:
		types = scenario.Template(v).Types()
	case []any:
		for _, item := range v {
			types = append(types, placeholders(item)...)
		}
	case map[string]any:
		for _, item := range v {
			types = append(types, placeholders(item)...)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}
