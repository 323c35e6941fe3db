package neo4j

import (
	"encoding/base64"
	"fmt"
	"math"
	"time"

	driver "github.com/neo4j/neo4j-go-driver/v5/neo4j"
)

// plain converts a value from the driver as [Result] describes. Ends holds the
// nodes that relationships start and end at, by element id.
func plain(value any, ends map[string]driver.Node) any {
	switch v := value.(type) {
	case nil, bool, int64, string:
		return value
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Sprint(v)
		}
		return value
	case []byte:
		return base64.StdEncoding.EncodeToString(v)
	case []any:
		return plainList(v, ends)
	case map[string]any:
		converted := make(map[string]any, len(v))
		for name, item := range v {
			converted[name] = plain(item, ends)
		}
		return converted
	case driver.Node:
		return map[string]any{"labels": plainList(v.Labels, nil), "properties": plain(v.Props, nil)}
	case driver.Relationship:
		return map[string]any{
			"type": v.Type, "properties": plain(v.Props, nil),
			"start": plain(ends[v.StartElementId], nil), "end": plain(ends[v.EndElementId], nil),
		}
	case driver.Path:
		return map[string]any{"nodes": plainList(v.Nodes, nil), "relationships": plainList(v.Relationships, ends)}
	case driver.Point2D:
		return plain(map[string]any{"srid": int64(v.SpatialRefId), "x": v.X, "y": v.Y}, nil)
	case driver.Point3D:
		return plain(map[string]any{"srid": int64(v.SpatialRefId), "x": v.X, "y": v.Y, "z": v.Z}, nil)
	case time.Time:
		return v.Format(time.RFC3339Nano)
	}
	return fmt.Sprint(value)
}

func plainList[T any](items []T, ends map[string]driver.Node) []any {
	converted := make([]any, len(items))
	for i, item := range items {
		converted[i] = plain(item, ends)
	}
	return converted
}

// walk visits everything in a value that is not a list, map or path.
func walk(value any, visit func(any)) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			walk(item, visit)
		}
	case map[string]any:
		for _, item := range v {
			walk(item, visit)
		}
	case driver.Path:
		for _, node := range v.Nodes {
			visit(node)
		}
	default:
		visit(value)
	}
}
