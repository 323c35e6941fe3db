package label

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

const (
	// modelConfidence is a rank, as the rules' confidences are.
	modelConfidence = 0.8
	// NoValue removes a label in a correction.
	NoValue = "none"
)

// The labels that a model may correct.
const (
	OfEffect    = "effect"
	OfUntrusted = "untrusted"
	OfSensitive = "sensitive"
	OfOutbound  = "outbound"
	OfRequires  = "requires"
	OfYields    = "yields"
	OfNotYields = "does_not_yield"
)

// Correction is a model's word on one label of a tool.
type Correction struct {
	Label string `json:"label"`
	// Param is set for a requirement.
	Param  string `json:"param,omitempty"`
	Value  string `json:"value"`
	Reason string `json:"reason"`
}

// Refinement is what a model said of one tool.
type Refinement struct {
	// Digest covers the tool as the model saw it.
	Digest      string       `json:"digest"`
	Model       string       `json:"model"`
	Corrections []Correction `json:"corrections"`
}

// Refinements are keyed by tool name.
type Refinements map[string]Refinement

// Label labels an environment, with the model's word in place of inferred
// labels only. Effects and requirements go through the labeller, so that the
// other labels follow from them.
func (r Refinements) Label(labeler *Labeler, env scenario.Environment, own map[string]scenario.Override) (scenario.Environment, error) {
	own = ByTool(env, own)
	plain, err := labeler.Label(env, own)
	if err != nil || len(r) == 0 {
		return plain, err
	}
	merged := map[string]scenario.Override{}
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
			flow.Tidy(&tool.Labels)
		}
	}
	return refined, nil
}

// firm reports whether a label outranks a model's.
func firm(e scenario.Evidence) bool {
	return e.Basis != "" && e.Basis != scenario.BasisInferred && e.Basis != scenario.BasisModel
}

// Outranked reports whether the user or the tool's makers have settled the label.
func (c Correction) Outranked(tool scenario.Tool, own scenario.Override) bool {
	switch c.Label {
	case OfEffect:
		return firm(tool.Why.Effect)
	case OfUntrusted:
		return firm(tool.Why.Untrusted)
	case OfSensitive:
		return firm(tool.Why.Sensitive)
	case OfOutbound:
		return own.Outbound != nil || own.Audience != ""
	case OfRequires:
		return own.Requires[c.Param] != "" ||
			slices.ContainsFunc(tool.Requires, func(q scenario.Requirement) bool { return q.Param == c.Param && firm(q.Evidence) })
	default:
		return own.Yields != nil ||
			slices.ContainsFunc(tool.Yields, func(y scenario.Yield) bool { return string(y.Type) == c.Value && firm(y.Evidence) })
	}
}

// inputs adds the model's effect and requirements to the user's override.
func (r Refinement) inputs(plain scenario.Tool, own scenario.Override) scenario.Override {
	merged := own
	merged.Requires = map[string]scenario.EntityType{}
	maps.Copy(merged.Requires, own.Requires)
	for _, c := range r.Corrections {
		switch {
		case c.Outranked(plain, own):
		case c.Label == OfEffect:
			merged.Effect = scenario.Effect(c.Value)
		case c.Label == OfRequires:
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

func (c Correction) apply(tool *scenario.Tool, plain scenario.Tool, own scenario.Override, model string) {
	if c.Outranked(plain, own) {
		return
	}
	why := scenario.Evidence{Basis: scenario.BasisModel, Confidence: modelConfidence, Reason: model + ": " + c.Reason}
	switch c.Label {
	case OfEffect:
		tool.Why.Effect = why
	case OfUntrusted:
		tool.Untrusted, tool.Why.Untrusted = c.Value == "true", why
	case OfSensitive:
		tool.Sensitive, tool.Why.Sensitive = c.Value == "true", why
	case OfOutbound:
		if tool.Outbound = c.Value; c.Value == NoValue {
			tool.Outbound = ""
		}
	case OfRequires:
		if i := slices.IndexFunc(tool.Requires, func(q scenario.Requirement) bool { return q.Param == c.Param }); i >= 0 {
			tool.Requires[i].Evidence = why
		}
	case OfYields:
		setYield(tool, scenario.Yield{Type: scenario.EntityType(c.Value), Evidence: why})
	case OfNotYields:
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
