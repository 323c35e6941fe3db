package graph

import (
	"maps"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// PutObservedPivots replaces the pivots into a tool that traces showed, and returns how many there now are.
// Calls counts them by source and type. Those of runs stay, and one from a tool that is gone is left out.
func (e *CatalogEdit) PutObservedPivots(tool scenario.ToolID, calls map[scenario.ToolID]map[scenario.EntityType]int) (count int) {
	to := Key{Tool, string(tool)}
	for _, edge := range e.snapshot.In(to, Pivoted) {
		if readPivot(edge).Status == scenario.PivotObserved {
			e.batch.DeleteEdges = append(e.batch.DeleteEdges, edge.EdgeKey)
		}
	}
	for _, from := range slices.Sorted(maps.Keys(calls)) {
		if _, stored := e.snapshot.Node(Key{Tool, string(from)}); !stored {
			continue
		}
		for _, via := range slices.Sorted(maps.Keys(calls[from])) {
			edge := PivotEdge(scenario.Pivot{From: from, To: tool, Via: via, Status: scenario.PivotObserved})
			edge.Props["calls"] = int64(calls[from][via])
			e.batch.PutEdges, count = append(e.batch.PutEdges, edge), count+1
		}
	}
	return count
}
