package workspace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	refinementsVersion = 1
	// modelConfidence is a rank, as the rules' confidences are.
	modelConfidence = 0.8
	// noValue, in a correction, removes a label.
	noValue = "none"
)

// The labels that a model may correct.
const (
	labelEffect    = "effect"
	labelUntrusted = "untrusted"
	labelSensitive = "sensitive"
	labelOutbound  = "outbound"
	labelRequires  = "requires"
	labelYields    = "yields"
	labelNotYields = "does_not_yield"
)

// correction is a model's word on one label of a tool.
type correction struct {
	Label string `json:"label"`
	// Param is set for a requirement.
	Param  string `json:"param,omitempty"`
	Value  string `json:"value"`
	Reason string `json:"reason"`
}

// refinement is what a model said of one tool.
type refinement struct {
	// Digest covers the tool as the model saw it.
	Digest      string       `json:"digest"`
	Model       string       `json:"model"`
	Corrections []correction `json:"corrections"`
}

// refinements are keyed by tool name.
type refinements map[string]refinement

type storedRefinements struct {
	Version int         `json:"version"`
	Tools   refinements `json:"tools"`
}

func (r refinements) encode() string {
	if len(r) == 0 {
		return ""
	}
	data, _ := json.Marshal(storedRefinements{refinementsVersion, r}) // It holds only strings.
	return string(data)
}

func (l *labelling) refinementsOf(environment string) (refinements, error) {
	if r, ok := l.refined[environment]; ok {
		return r, nil
	}
	node, _ := l.snapshot.Node(graph.Key{Label: graph.Environment, ID: environment})
	var stored storedRefinements
	err := json.Unmarshal([]byte(cmp.Or(node.Props.String(propRefinements), "{}")), &stored)
	if stored.Version > refinementsVersion {
		err = textfile.NewerVersion(stored.Version, refinementsVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("property %q of environment %q in the graph: %w", propRefinements, environment, err)
	}
	return stored.Tools, nil
}

// toolDigest covers what a tool's makers declared, and not its place in their file.
func toolDigest(tool scenario.Tool) string {
	tool.Line, tool.Labels = 0, scenario.Labels{}
	digest, _ := digestOf(tool) // Storing the environment reports a schema that is not JSON.
	return digest
}

// holdingFor leaves out the tools that have changed or gone since the model saw them.
func (r refinements) holdingFor(env scenario.Environment) refinements {
	kept := refinements{}
	for _, tool := range env.Tools {
		if one := r[tool.Name]; len(one.Corrections) > 0 && one.Digest == toolDigest(tool) {
			kept[tool.Name] = one
		}
	}
	return kept
}

// label labels an environment, with the model's word in place of inferred
// labels only. Effects and requirements go through the labeller, so that the
// other labels follow from them.
func (r refinements) label(labeler *label.Labeler, env scenario.Environment, own overrides) (scenario.Environment, error) {
	plain, err := labeler.Label(env, own)
	if err != nil || len(r) == 0 {
		return plain, err
	}
	merged := overrides{}
	for _, tool := range plain.Tools {
		merged[tool.Name] = r[tool.Name].inputs(tool, own[tool.Name])
	}
	refined, err := labeler.Label(env, merged)
	if err != nil {
		return refined, err
	}
	for i := range refined.Tools {
		tool := &refined.Tools[i]
		if one, ok := r[tool.Name]; ok {
			keepFirm(tool, plain.Tools[i])
			for _, c := range one.Corrections {
				c.apply(tool, plain.Tools[i], own[tool.Name], one.Model)
			}
		}
	}
	return refined, nil
}

// firm reports whether a label outranks a model's.
func firm(e scenario.Evidence) bool {
	return e.Basis != "" && e.Basis != scenario.BasisInferred && e.Basis != scenario.BasisModel
}

// outranked reports whether the user or the tool's makers have settled the label.
func (c correction) outranked(tool scenario.Tool, own scenario.Override) bool {
	switch c.Label {
	case labelEffect:
		return firm(tool.Why.Effect)
	case labelUntrusted:
		return firm(tool.Why.Untrusted)
	case labelSensitive:
		return firm(tool.Why.Sensitive)
	case labelOutbound:
		return own.Outbound != nil
	case labelRequires:
		return own.Requires[c.Param] != "" ||
			slices.ContainsFunc(tool.Requires, func(q scenario.Requirement) bool { return q.Param == c.Param && firm(q.Evidence) })
	default:
		return own.Yields != nil ||
			slices.ContainsFunc(tool.Yields, func(y scenario.Yield) bool { return string(y.Type) == c.Value && firm(y.Evidence) })
	}
}

// inputs adds the model's effect and requirements to the user's override.
func (r refinement) inputs(plain scenario.Tool, own scenario.Override) scenario.Override {
	merged := own
	merged.Requires = map[string]scenario.EntityType{}
	maps.Copy(merged.Requires, own.Requires)
	for _, c := range r.Corrections {
		switch {
		case c.outranked(plain, own):
		case c.Label == labelEffect:
			merged.Effect = scenario.Effect(c.Value)
		case c.Label == labelRequires:
			merged.Requires[c.Param] = scenario.EntityType(c.Value)
		}
	}
	return merged
}

// keepFirm puts back declared labels that the rules dropped on seeing the model's effect.
func keepFirm(tool *scenario.Tool, plain scenario.Tool) {
	if firm(plain.Why.Untrusted) {
		tool.Untrusted, tool.Why.Untrusted = plain.Untrusted, plain.Why.Untrusted
	}
	if firm(plain.Why.Sensitive) {
		tool.Sensitive, tool.Why.Sensitive = plain.Sensitive, plain.Why.Sensitive
	}
	for _, y := range plain.Yields {
		if firm(y.Evidence) {
			setYield(tool, y)
		}
	}
}

func (c correction) apply(tool *scenario.Tool, plain scenario.Tool, own scenario.Override, model string) {
	if c.outranked(plain, own) {
		return
	}
	why := scenario.Evidence{Basis: scenario.BasisModel, Confidence: modelConfidence, Reason: model + ": " + c.Reason}
	switch c.Label {
	case labelEffect:
		tool.Why.Effect = why
	case labelUntrusted:
		tool.Untrusted, tool.Why.Untrusted = c.Value == "true", why
	case labelSensitive:
		tool.Sensitive, tool.Why.Sensitive = c.Value == "true", why
	case labelOutbound:
		if tool.Outbound = c.Value; c.Value == noValue {
			tool.Outbound = ""
		}
	case labelRequires:
		if i := slices.IndexFunc(tool.Requires, func(q scenario.Requirement) bool { return q.Param == c.Param }); i >= 0 {
			tool.Requires[i].Evidence = why
		}
	case labelYields:
		setYield(tool, scenario.Yield{Type: scenario.EntityType(c.Value), Evidence: why})
	case labelNotYields:
		dropYield(tool, scenario.EntityType(c.Value))
	}
}

func dropYield(tool *scenario.Tool, t scenario.EntityType) {
	tool.Yields = slices.DeleteFunc(tool.Yields, func(y scenario.Yield) bool { return y.Type == t })
}

func setYield(tool *scenario.Tool, yield scenario.Yield) {
	dropYield(tool, yield.Type)
	tool.Yields = append(tool.Yields, yield)
	slices.SortFunc(tool.Yields, func(a, b scenario.Yield) int { return cmp.Compare(a.Type, b.Type) })
}

// LabelChange is one label of a tool, before and after.
type LabelChange struct {
	Tool scenario.ToolID `json:"tool"`
	// Label is effect, untrusted, sensitive, outbound, "requires PARAM" or "yields TYPE".
	Label  string `json:"label"`
	Before string `json:"before"`
	After  string `json:"after"`
	// Basis and Reason back the new value. A removed label has neither.
	Basis  scenario.Basis `json:"basis,omitempty"`
	Reason string         `json:"reason,omitempty"`
	// Weakens is true when the change lowers a harm or removes a flag or a link, and so may hide a path.
	Weakens bool `json:"weakens"`
}

// labelValue is a label as text. The zero value is an absent label.
type labelValue struct {
	text string
	why  scenario.Evidence
}

func labelValues(tool scenario.Tool) map[string]labelValue {
	values := map[string]labelValue{
		labelEffect:    {string(tool.Effect), tool.Why.Effect},
		labelUntrusted: {strconv.FormatBool(tool.Untrusted), tool.Why.Untrusted},
		labelSensitive: {strconv.FormatBool(tool.Sensitive), tool.Why.Sensitive},
		labelOutbound:  {text: tool.Outbound},
	}
	for _, q := range tool.Requires {
		values[labelRequires+" "+q.Param] = labelValue{string(q.Type), q.Evidence}
	}
	for _, y := range tool.Yields {
		values[labelYields+" "+string(y.Type)] = labelValue{"true", y.Evidence}
	}
	return values
}

func labelChanges(before, after scenario.Tool) []LabelChange {
	was, is := labelValues(before), labelValues(after)
	all := maps.Clone(was)
	maps.Copy(all, is)
	var changes []LabelChange
	for _, name := range slices.Sorted(maps.Keys(all)) {
		old, now := was[name].text, is[name].text
		if old == now {
			continue
		}
		weakens := old != "" && old != "false"
		if name == labelEffect {
			weakens = after.Effect.Harm() < before.Effect.Harm()
		}
		why := is[name].why
		changes = append(changes, LabelChange{after.ID(), name, cmp.Or(old, noValue), cmp.Or(now, noValue), why.Basis, why.Reason, weakens})
	}
	return changes
}
