package workspace

import "github.com/pivotmap/pivotmap/graph"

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
