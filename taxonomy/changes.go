package taxonomy

import "slices"

// Change names a concept whose standing changed.
type Change struct {
	ID        string    `json:"id"`
	Dimension Dimension `json:"dimension"`
	Name      string    `json:"name"`
	// Sources counts the concept's sources now.
	Sources int `json:"sources"`
}

// Changes says what is new in the trees. Groups are left out.
type Changes struct {
	// Activated concepts were absent or not active before.
	Activated []Change `json:"activated"`
	// Candidates are new and lack the sources to be active.
	Candidates []Change `json:"candidates"`
	// Supported concepts were there before and gained sources.
	Supported []Change `json:"supported"`
	// Withdrawn concepts were active, and no longer are or have joined another.
	Withdrawn []Change `json:"withdrawn"`
	// Leaves counts each tree's active leaves now.
	Leaves map[Dimension]int `json:"leaves"`
}

// Since compares t with an earlier state.
func (t Taxonomy) Since(before Taxonomy) Changes {
	changes := Changes{[]Change{}, []Change{}, []Change{}, []Change{}, map[Dimension]int{}}
	for _, c := range t.concepts {
		old, existed := before.Concept(c.ID)
		change := Change{c.ID, c.Dimension, c.Name, len(c.Evidence)}
		switch {
		case c.Group:
		case c.Status == Active && old.Status != Active:
			changes.Activated = append(changes.Activated, change)
		case c.Status == Candidate && !existed:
			changes.Candidates = append(changes.Candidates, change)
		case c.Status != Rejected && len(c.Evidence) > len(old.Evidence):
			changes.Supported = append(changes.Supported, change)
		}
	}
	for _, old := range before.concepts {
		if old.Group || old.Status != Active {
			continue
		}
		// A grown concept may come back under its name with another id.
		stands := slices.ContainsFunc(t.concepts, func(c Concept) bool { return c.Status == Active && c.Name == old.Name && c.Dimension == old.Dimension })
		if c, _ := t.Concept(old.ID); !stands && (c.Status != Active || c.ID != old.ID) {
			changes.Withdrawn = append(changes.Withdrawn, Change{old.ID, old.Dimension, old.Name, len(c.Evidence)})
		}
	}
	for _, d := range Dimensions() {
		changes.Leaves[d] = len(t.Leaves(d))
	}
	return changes
}
