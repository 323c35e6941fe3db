package cut

import (
	"errors"
	"fmt"

	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/scenario"
)

// PolicyVersion is the newest policy format that this release reads.
const PolicyVersion = 1

// Policy is the file of controls that a gateway enforces.
type Policy struct {
	Version  int                `json:"version"`
	Controls []scenario.Control `json:"controls"`
}

// Policy returns the result's controls as a file.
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
	var p Policy
	err := textfile.Decode(name, data, &p)
	if p.Version > PolicyVersion {
		return Policy{}, fmt.Errorf("%s: %w", name, textfile.NewerVersion(p.Version, PolicyVersion))
	}
	if err == nil {
		err = textfile.DecodeStrict(name, data, &p)
	}
	if err != nil {
		return Policy{}, err
	}
	if p.Version < 1 {
		return Policy{}, fmt.Errorf(`%s: not a policy, for it states no "version"; "pivotmap cut" writes one`, name)
	}
	for i, c := range p.Controls {
		if err := checkControl(c, catalog); err != nil {
			return Policy{}, fmt.Errorf("%s: control %d: %w", name, i+1, err)
		}
	}
	return p, nil
}

func checkControl(c scenario.Control, catalog scenario.Catalog) error {
	want := scenario.Control{Kind: c.Kind, Tool: c.Tool}
	switch c.Kind {
	case scenario.Remove, scenario.Approve:
	case scenario.Redact:
		want.Type = c.Type
	case scenario.Isolate:
		_, hasFrom := catalog.Environment(c.From)
		if _, hasTo := catalog.Environment(c.To); !hasFrom || !hasTo || c.Type == "" || c.Tool != "" {
			return errors.New(`isolate takes a "type" and the imported environments "from" and "to"`)
		}
		return nil
	default:
		return fmt.Errorf("unknown kind %q; use one of %v", c.Kind, kinds())
	}
	if _, ok := catalog.Tool(c.Tool); !ok {
		return fmt.Errorf("no tool %q is imported", c.Tool)
	}
	if c != want || c.Kind == scenario.Redact && c.Type == "" {
		return errors.New(`remove and approve take a "tool", and redact a "tool" and a "type"`)
	}
	return nil
}

// maxPolicyBytes is the size of the largest policy that is read.
const maxPolicyBytes = 16 << 20

// ReadPolicy reads a policy's file. With no path there is no policy.
func ReadPolicy(path string, catalog scenario.Catalog) (*Policy, error) {
	if path == "" {
		return nil, nil
	}
	data, err := textfile.Read(path, maxPolicyBytes)
	if err != nil {
		return nil, err
	}
	policy, err := ParsePolicy(path, data, catalog)
	return &policy, err
}
