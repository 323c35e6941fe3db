package cut

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// PolicyVersion is the newest policy format that this release reads. Format 1 has only controls without conditions.
const PolicyVersion = 2

// Policy is the file of controls that a gateway or the proxy enforces.
type Policy struct {
	Version  int                `json:"version"`
	Controls []scenario.Control `json:"controls"`
	// Lists holds the allowed values that controls name.
	Lists map[string][]string `json:"lists,omitempty"`
	// Inside and Outside say who belongs to the organisation, as in [flow.NewParties].
	Inside  []string `json:"inside,omitempty"`
	Outside []string `json:"outside,omitempty"`
	// Servers, when there are any, pins the tools. Any other tool is withheld.
	Servers map[string]Server `json:"servers,omitempty"`
}

// Policy returns the result's controls as a file that pins nothing.
func (r Result) Policy() Policy {
	p := Policy{Version: PolicyVersion, Controls: []scenario.Control{}}
	for _, choice := range r.Controls {
		p.Controls = append(p.Controls, choice.Control)
	}
	return p
}

// ParsePolicy reads a policy as JSON or YAML. A control that names nothing in
// the catalog is an error, since it would protect nothing.
func ParsePolicy(name string, data []byte, catalog scenario.Catalog) (Policy, error) {
	p, err := DecodePolicy(name, data)
	if err != nil {
		return Policy{}, err
	}
	if err := p.Fits(catalog); err != nil {
		return Policy{}, fmt.Errorf("%s: %w", name, err)
	}
	return p, nil
}

// DecodePolicy reads a policy, and checks all that needs no catalog.
func DecodePolicy(name string, data []byte) (Policy, error) {
	var p Policy
	err := textfile.Decode(name, data, &p)
	if p.Version > PolicyVersion {
		return Policy{}, fmt.Errorf("%s: %w", name, textfile.NewerVersion(p.Version, PolicyVersion))
	}
	if p = (Policy{}); err == nil {
		err = textfile.DecodeStrict(name, data, &p)
	}
	if err != nil {
		return Policy{}, err
	}
	if p.Version < 1 {
		return Policy{}, fmt.Errorf(`%s: not a policy, for it states no "version"; "pivotmap cut" writes one`, name)
	}
	if err := p.Check(); err != nil {
		return Policy{}, fmt.Errorf("%s: %w", name, err)
	}
	return p, nil
}

// Check refuses a policy that contradicts itself.
func (p Policy) Check() error {
	newer := len(p.Lists)+len(p.Inside)+len(p.Outside)+len(p.Servers) > 0
	for i, c := range p.Controls {
		if err := p.checkControl(c); err != nil {
			return fmt.Errorf("control %d: %w", i+1, err)
		}
		newer = newer || c.When != "" || c.Kind == scenario.Block
	}
	if newer && p.Version == 1 {
		return errors.New(`format 1 has no conditions, blocks, lists or pins; set "version" to 2`)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Servers)) {
		for tool, pinned := range p.Servers[name].Tools {
			if pinned.Pin == "" || !pinned.Effect.Valid() {
				return fmt.Errorf(`servers: %s/%s needs its "pin" and "effect"; "pivotmap cut" writes them`, name, tool)
			}
		}
	}
	_, err := flow.NewParties(p.Outside, p.Inside)
	return err
}

func (p Policy) checkControl(c scenario.Control) error {
	want := scenario.Control{Kind: c.Kind, Tool: c.Tool}
	switch c.Kind {
	case scenario.Remove:
	case scenario.Approve, scenario.Block:
		want.When = c.When
	case scenario.Redact:
		want.Type = c.Type
	case scenario.Isolate:
		if want = (scenario.Control{Kind: c.Kind, Type: c.Type, From: c.From, To: c.To}); c != want || c.Type == "" || c.From == "" || c.To == "" {
			return errIsolate
		}
		return nil
	default:
		return fmt.Errorf("unknown kind %q; use one of %v", c.Kind, append(kinds(), scenario.Block))
	}
	switch _, listed := p.Lists[c.List]; {
	case want.When != "" && !slices.Contains(scenario.Conditions(), c.When):
		return fmt.Errorf("unknown condition %q; use one of %v", c.When, scenario.Conditions())
	case want.When == scenario.NotListed:
		if want.Param, want.List = c.Param, c.List; c.Param == "" || !listed {
			return errors.New(`not_listed takes a "param", and under "list" the name of one of the "lists"`)
		}
	case want.When == scenario.OverLimit:
		if want.Param, want.Limit = c.Param, c.Limit; c.Param == "" || c.Limit < 0 || math.IsInf(c.Limit, 0) {
			return errors.New(`over_limit takes a "param", and a "limit" of 0 or more`)
		}
	}
	if c != want || c.Kind == scenario.Redact && c.Type == "" || c.Tool.Name() == "" {
		return errors.New(`remove takes a "tool" as environment/name, approve and block also a "when", and redact also a "type"`)
	}
	if server, pinned := p.Servers[c.Tool.Environment()]; len(p.Servers) > 0 && (!pinned || server.Tools[c.Tool.Name()].Pin == "") {
		return fmt.Errorf("no tool %q is among the servers that the policy pins", c.Tool)
	}
	return nil
}

var errIsolate = errors.New(`isolate takes a "type" and the imported environments "from" and "to"`)

// Fits refuses a control that names no tool, parameter or environment of a catalog.
func (p Policy) Fits(catalog scenario.Catalog) error {
	for i, c := range p.Controls {
		if err := fits(c, catalog); err != nil {
			return fmt.Errorf("control %d: %w", i+1, err)
		}
	}
	return nil
}

func fits(c scenario.Control, catalog scenario.Catalog) error {
	if c.Kind == scenario.Isolate {
		_, hasFrom := catalog.Environment(c.From)
		if _, hasTo := catalog.Environment(c.To); !hasFrom || !hasTo {
			return errIsolate
		}
		return nil
	}
	tool, ok := catalog.Tool(c.Tool)
	if !ok {
		return fmt.Errorf("no tool %q is imported", c.Tool)
	}
	return FitsTool(c, tool)
}

// FitsTool refuses a control on a parameter that its tool lacks.
func FitsTool(c scenario.Control, tool scenario.Tool) error {
	if c.Param == "" {
		return nil
	}
	params := tool.Params()
	if !slices.ContainsFunc(slices.Concat(params, scenario.Nested(params)), func(p scenario.Param) bool { return strings.EqualFold(p.Name, c.Param) }) {
		return fmt.Errorf("%s has no parameter %q", c.Tool, c.Param)
	}
	return nil
}

// maxPolicyBytes is the size of the largest policy that is read.
const maxPolicyBytes = 16 << 20

// LoadPolicy reads a policy's file, as [DecodePolicy] does.
func LoadPolicy(path string) (Policy, error) {
	data, err := textfile.Read(path, maxPolicyBytes)
	if err != nil {
		return Policy{}, err
	}
	return DecodePolicy(path, data)
}

// ReadPolicy reads a policy's file for a catalog. With no path there is no policy.
func ReadPolicy(path string, catalog scenario.Catalog) (*Policy, error) {
	if path == "" {
		return nil, nil
	}
	policy, err := LoadPolicy(path)
	if err != nil {
		return nil, err
	}
	if err := policy.Fits(catalog); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &policy, nil
}
