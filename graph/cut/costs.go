package cut

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// Costs price the controls in any one unit. Zero means the default.
type Costs struct {
	Prices
	// Tools sets prices for one tool id or one environment. Isolation takes the
	// price of the environment that it protects.
	Tools map[string]Prices `json:"tools,omitempty"`
	// Never lists kinds of control that are not to be used. [Heuristic] among them leaves only guarantees.
	Never []scenario.ControlKind `json:"never,omitempty"`
}

// Prices give the cost of each kind of control.
type Prices struct {
	Remove  float64 `json:"remove,omitempty"`
	Approve float64 `json:"approve,omitempty"`
	Redact  float64 `json:"redact,omitempty"`
	Isolate float64 `json:"isolate,omitempty"`
}

const maxPrice = 1e6

func (p Prices) of(kind scenario.ControlKind) float64 {
	switch kind {
	case scenario.Remove:
		return p.Remove
	case scenario.Approve:
		return p.Approve
	case scenario.Redact:
		return p.Redact
	default:
		return p.Isolate
	}
}

func (p Prices) check() error {
	for _, kind := range kinds() {
		if price := p.of(kind); price != 0 && (price < 1/maxPrice || price > maxPrice) {
			return fmt.Errorf("the cost of %s is %g; it must lie between %g and %g", kind, price, 1/maxPrice, maxPrice)
		}
	}
	return nil
}

func kinds() []scenario.ControlKind {
	return []scenario.ControlKind{scenario.Remove, scenario.Approve, scenario.Redact, scenario.Isolate}
}

func (c Costs) check(catalog scenario.Catalog) error {
	for _, kind := range c.Never {
		if known := append(kinds(), Heuristic); !slices.Contains(known, kind) {
			return fmt.Errorf("unknown kind of control %q; use one of %v", kind, known)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Tools)) {
		if err := cmp.Or(check(catalog, Selection{From: name}, nil), c.Tools[name].check()); err != nil {
			return fmt.Errorf("costs of %q: %w", name, err)
		}
	}
	return c.Prices.check()
}

// listPrice returns what a control costs before lost work, and whether it may be used.
func (o Options) listPrice(c scenario.Control) (float64, bool) {
	kept := c.Tool != "" && slices.ContainsFunc(o.Keep, func(name string) bool { return names(name, c.Tool) })
	defaults := Prices{Remove: 5, Approve: 2, Redact: 3, Isolate: 3}
	if c.Type.Content() {
		// A tool without its text is nearly as good as gone.
		defaults.Redact = 4
	}
	price := cmp.Or(
		o.Costs.Tools[string(c.Tool)].of(c.Kind), o.Costs.Tools[cmp.Or(c.To, c.Tool.Environment())].of(c.Kind),
		o.Costs.of(c.Kind), defaults.of(c.Kind))
	return price, !kept && !slices.Contains(o.Costs.Never, c.Kind) && (c.Guarantee() || !slices.Contains(o.Costs.Never, Heuristic))
}
