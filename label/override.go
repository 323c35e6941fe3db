package label

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/scenario"
)

// noType, in an override, removes a parameter's label.
const noType scenario.EntityType = "none"

func byUser() scenario.Evidence {
	return scenario.Evidence{Basis: scenario.BasisUser, Confidence: 1, Reason: "set by an override"}
}

func checkOverride(r *reading, o scenario.Override) error {
	if o.Effect != "" {
		if err := checkEffect(o.Effect); err != nil {
			return err
		}
	}
	if o.Outbound != nil && *o.Outbound != "" {
		if err := checkParam(r, *o.Outbound); err != nil {
			return fmt.Errorf("outbound: %w", err)
		}
	}
	for _, name := range sortedKeys(o.Requires) {
		if err := checkParam(r, name); err != nil {
			return fmt.Errorf("requires: %w", err)
		}
		if err := checkType(o.Requires[name]); err != nil && o.Requires[name] != noType {
			return fmt.Errorf("requires: %s: %w", name, err)
		}
	}
	if o.Yields != nil {
		for _, t := range *o.Yields {
			if err := checkType(t); err != nil {
				return fmt.Errorf("yields: %w", err)
			}
		}
	}
	return checkFlow(o)
}

func checkParam(r *reading, name string) error {
	var names []string
	for _, p := range scenario.Nested(r.tool.Params()) {
		names = append(names, p.Name)
	}
	if !slices.Contains(names, name) {
		return fmt.Errorf("unknown parameter %q; the tool takes %q", name, names)
	}
	return nil
}

func checkType(t scenario.EntityType) error {
	if strings.HasPrefix(string(t), "/") || strings.Count(string(t), "/") > 1 {
		return fmt.Errorf("malformed type %q; write a local type as Environment/task_id", t)
	}
	return checkTypeName(t.Name())
}

// overrideInputs runs before yields and flags are inferred, so that they follow
// from the corrected effect and requirements.
func overrideInputs(r *reading, o scenario.Override) {
	tool := r.tool
	if o.Effect != "" {
		tool.Effect, tool.Why.Effect = o.Effect, byUser()
		tool.NotUnderstood = false
	}
	if o.Harmless != nil && *o.Harmless && tool.Effect != scenario.Read {
		tool.Effect, tool.Why.Effect, tool.NotUnderstood = scenario.Write, byUser(), false
	}
	if len(o.Requires) == 0 {
		return
	}
	for _, p := range scenario.Nested(tool.Params()) {
		t, ok := o.Requires[p.Name]
		if !ok {
			continue
		}
		tool.Requires = slices.DeleteFunc(tool.Requires, func(q scenario.Requirement) bool { return q.Param == p.Name })
		if t != noType {
			tool.Requires = append(tool.Requires, scenario.Requirement{Type: t, Param: p.Name, Required: p.Required, Evidence: byUser()})
		}
	}
	slices.SortFunc(tool.Requires, func(a, b scenario.Requirement) int { return strings.Compare(a.Param, b.Param) })
}

func overrideYields(tool *scenario.Tool, o scenario.Override) {
	if o.Yields == nil {
		return
	}
	found := yieldSet{}
	for _, t := range *o.Yields {
		found.add(t, byUser())
	}
	tool.Yields = found.sorted()
}
