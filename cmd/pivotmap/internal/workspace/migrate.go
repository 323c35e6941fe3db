package workspace

import (
	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	// propFormat is the format of an environment's labels. Format 1 did not state it, and had no modes.
	propFormat   = "labels_format"
	labelsFormat = 2
)

// hasOldLabels reports whether a workspace stored the environment in an earlier format.
// One that a program or a user put in the graph has no digest, and is left as it is.
func hasOldLabels(environment graph.Node) bool {
	return environment.Props.String(propDigest) != "" && environment.Props.Int(propFormat) < labelsFormat
}

// keepOldEdits carries what users changed in the graph over to the fresh labels of an environment in an earlier format.
func keepOldEdits(s *graph.Snapshot, stored graph.Node, fresh scenario.Environment) error {
	old, err := graph.ReadEnvironment(s, stored)
	if err != nil {
		return err
	}
	edited := map[string]scenario.Tool{}
	for _, tool := range old.Tools {
		if graph.Edited(s, tool) {
			edited[tool.Name] = tool
		}
	}
	for i := range fresh.Tools {
		tool := &fresh.Tools[i]
		theirs, ok := edited[tool.Name]
		if !ok {
			continue
		}
		ours, known := flagsAsStored(s, theirs)
		if !known {
			tool.Requires, tool.Yields = theirs.Requires, theirs.Yields
		}
		if !known || theirs.Effect != ours.Effect {
			tool.Effect, tool.Why.Effect, tool.NotUnderstood = theirs.Effect, theirs.Why.Effect, false
		}
		if !known || theirs.Untrusted != ours.Untrusted {
			tool.Untrusted, tool.Why.Untrusted = theirs.Untrusted, theirs.Why.Untrusted
		}
		if !known || theirs.Sensitive != ours.Sensitive {
			tool.Sensitive, tool.Why.Sensitive = theirs.Sensitive, theirs.Why.Sensitive
		}
		if !known || theirs.Outbound != ours.Outbound {
			tool.Outbound = theirs.Outbound
		}
	}
	return nil
}

// flagsAsStored finds the effect and flags that a tool had before it was edited. The graph keeps
// only their digest, but there are few to try. It fails when the tool's edges were edited too.
func flagsAsStored(s *graph.Snapshot, tool scenario.Tool) (scenario.Tool, bool) {
	outbound := []string{""}
	for _, p := range tool.Params() {
		outbound = append(outbound, p.Name)
	}
	for _, tool.Effect = range scenario.Effects() {
		for _, tool.Outbound = range outbound {
			for flags := range 4 {
				if tool.Untrusted, tool.Sensitive = flags&1 != 0, flags&2 != 0; !graph.Edited(s, tool) {
					return tool, true
				}
			}
		}
	}
	return tool, false
}
