package workspace

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

// link is a REQUIRES or YIELDS edge of a tool.
type link struct {
	Type     scenario.EntityType `json:"type"`
	Yields   bool                `json:"yields,omitempty"`
	Param    string              `json:"param,omitempty"`
	Required bool                `json:"required,omitempty"`
}

// same leaves out Required, which follows the tool's schema.
func (l link) same(other link) bool {
	return l.Type == other.Type && l.Yields == other.Yields && l.Param == other.Param
}

// editable holds the labels of a tool that a user can change in the graph. Flags go by the names in a correction.
type editable struct {
	Flags map[string]string `json:"flags,omitempty"`
	Links []link            `json:"links,omitempty"`
}

func editableOf(tool scenario.Tool) editable {
	e := editable{Flags: map[string]string{
		label.OfEffect: string(tool.Effect), label.OfOutbound: tool.Outbound,
		label.OfUntrusted: strconv.FormatBool(tool.Untrusted), label.OfSensitive: strconv.FormatBool(tool.Sensitive),
	}}
	for _, r := range tool.Requires {
		e.Links = append(e.Links, link{Type: r.Type, Param: r.Param, Required: r.Required})
	}
	for _, y := range tool.Yields {
		e.Links = append(e.Links, link{Type: y.Type, Yields: true})
	}
	return e
}

// edit is what a user changed in the graph: the flags that they set, the links that they drew
// and the links that they deleted. Unlike a correction's whole list of yields, it
// lets a later version of the tool yield more.
type edit struct {
	editable
	Deleted []link `json:"deleted,omitempty"`
}

func (e edit) IsZero() bool { return len(e.Flags)+len(e.Links)+len(e.Deleted) == 0 }

// with adds the difference between the labels as they were written and as they are now.
func (e edit) with(written, now editable) edit {
	flags := map[string]string{}
	maps.Copy(flags, e.Flags)
	for name, value := range now.Flags {
		if was, known := written.Flags[name]; known && was != value {
			flags[name] = value
		}
	}
	e.Flags = flags
	for _, l := range written.Links {
		if !slices.Contains(now.Links, l) {
			e.Links, e.Deleted = slices.DeleteFunc(e.Links, l.same), append(slices.DeleteFunc(e.Deleted, l.same), l)
		}
	}
	for _, l := range now.Links {
		if !slices.Contains(written.Links, l) {
			e.Links = append(slices.DeleteFunc(e.Links, l.same), l)
		}
	}
	return e
}

func flagsOf(o scenario.Override) map[string]string {
	flags := map[string]string{}
	if o.Effect != "" {
		flags[label.OfEffect] = string(o.Effect)
	}
	if o.Untrusted != nil {
		flags[label.OfUntrusted] = strconv.FormatBool(*o.Untrusted)
	}
	if o.Sensitive != nil {
		flags[label.OfSensitive] = strconv.FormatBool(*o.Sensitive)
	}
	if o.Outbound != nil {
		flags[label.OfOutbound] = *o.Outbound
	}
	// A finer label sets its flag too.
	for name, finer := range map[string]string{label.OfUntrusted: string(o.Writers), label.OfSensitive: string(o.Privacy), label.OfOutbound: string(o.Audience)} {
		if finer != "" {
			flags[name] += finer
		}
	}
	return flags
}

// givingWay drops the parts that the config has since corrected, so the user's later word holds.
func (e edit) givingWay(before, now scenario.Override) edit {
	was := flagsOf(before)
	for name, value := range flagsOf(now) {
		if old, set := was[name]; !set || old != value {
			delete(e.Flags, name)
		}
	}
	corrected := func(l link) bool {
		if l.Yields {
			return now.Yields != nil && (before.Yields == nil || !slices.Equal(*before.Yields, *now.Yields))
		}
		return now.Requires[l.Param] != "" && now.Requires[l.Param] != before.Requires[l.Param]
	}
	e.Links, e.Deleted = slices.DeleteFunc(e.Links, corrected), slices.DeleteFunc(e.Deleted, corrected)
	return e
}

// over puts the flags into a correction, so that the labeller infers the other labels from them.
// An outbound parameter that the tool has lost is left to apply, since the labeller would refuse it.
func (e edit) over(o scenario.Override, tool scenario.Tool) scenario.Override {
	// Each flag also displaces its finer form, which might contradict it.
	if value := e.Flags[label.OfEffect]; value != "" {
		o.Effect, o.Harmless = scenario.Effect(value), nil
	}
	if value, set := e.Flags[label.OfUntrusted]; set {
		o.Untrusted, o.Writers = new(value == "true"), ""
	}
	if value, set := e.Flags[label.OfSensitive]; set {
		o.Sensitive, o.Privacy = new(value == "true"), ""
	}
	if value, set := e.Flags[label.OfOutbound]; set && (value == "" || slices.Contains(paramNames(tool), value)) {
		o.Outbound, o.Audience = &value, ""
	}
	return o
}

func editedInGraph() scenario.Evidence {
	return scenario.Evidence{Basis: scenario.BasisUser, Confidence: 1, Reason: "edited in the graph"}
}

// credit gives the flags that were set the basis user.
func (e edit) credit(tool *scenario.Tool) {
	for name, why := range map[string]*scenario.Evidence{
		label.OfEffect: &tool.Why.Effect, label.OfUntrusted: &tool.Why.Untrusted, label.OfSensitive: &tool.Why.Sensitive,
	} {
		if _, set := e.Flags[name]; set {
			*why = editedInGraph()
		}
	}
}

// apply completes a tool that was labelled under [edit.over].
func (e edit) apply(tool *scenario.Tool) {
	e.credit(tool)
	if value, set := e.Flags[label.OfOutbound]; set {
		tool.Outbound = value
	}
	replaced := slices.Concat(e.Deleted, e.Links)
	tool.Requires = slices.DeleteFunc(tool.Requires, func(r scenario.Requirement) bool {
		return slices.ContainsFunc(replaced, link{Type: r.Type, Param: r.Param}.same)
	})
	tool.Yields = slices.DeleteFunc(tool.Yields, func(y scenario.Yield) bool {
		return slices.ContainsFunc(replaced, link{Type: y.Type, Yields: true}.same)
	})
	// A link to a parameter that the tool has lost rests, since no call could fill it.
	addLinks(tool, slices.DeleteFunc(slices.Clone(e.Links), func(l link) bool {
		return l.Param != "" && !slices.Contains(paramNames(*tool), l.Param)
	}))
}

func addLinks(tool *scenario.Tool, links []link) {
	for _, l := range links {
		if l.Yields {
			tool.Yields = append(tool.Yields, scenario.Yield{Type: l.Type, Evidence: editedInGraph()})
		} else {
			tool.Requires = append(tool.Requires, scenario.Requirement{Type: l.Type, Param: l.Param, Required: l.Required, Evidence: editedInGraph()})
		}
	}
	slices.SortStableFunc(tool.Requires, func(a, b scenario.Requirement) int { return strings.Compare(a.Param, b.Param) })
	slices.SortFunc(tool.Yields, func(a, b scenario.Yield) int { return cmp.Compare(a.Type, b.Type) })
}
