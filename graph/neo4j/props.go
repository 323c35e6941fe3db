package neo4j

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pivotmap/pivotmap/graph"
)

// The property names that the store keeps for itself.
const (
	idName     = "id"
	markerName = "pivotmap"
	longIDName = "pivotmap_id"
	slotName   = "slot"
)

const (
	// escapeMark starts a quoted form of text that Neo4j cannot hold as it is.
	escapeMark = "\uFFFDpivotmap:"
	// longestID keeps an index key under Neo4j's limit of about 8 kB.
	longestID = 4000
)

func quote(s string) string { return escapeMark + strconv.Quote(s) }

func escape(s string) string {
	if utf8.ValidString(s) && !strings.HasPrefix(s, escapeMark) {
		return s
	}
	return quote(s)
}

func unescape(s string) string {
	if quoted, escaped := strings.CutPrefix(s, escapeMark); escaped {
		if plain, err := strconv.Unquote(quoted); err == nil {
			return plain
		}
	}
	return s
}

// storedID returns a node's id property. A long id is replaced by its start and a hash.
func storedID(id string) string {
	if stored := escape(id); len(stored) <= longestID {
		return stored
	}
	return fmt.Sprintf("%s%.100q#%x", escapeMark, id, sha256.Sum256([]byte(id)))
}

func reservedOnNode(name string) bool {
	return name == idName || name == markerName || name == longIDName
}

func reservedOnEdge(name string) bool { return name == slotName }

func encodeNode(node graph.Node) map[string]any {
	stored := encodeProps(node.Props, reservedOnNode)
	id := storedID(node.ID)
	stored[idName], stored[markerName] = id, true
	if whole := escape(node.ID); whole != id {
		stored[longIDName] = whole
	}
	return stored
}

// decodeNode takes over stored. It reports false if a user took the node's id away.
func decodeNode(label graph.Label, stored map[string]any) (graph.Node, bool) {
	id, ok := stored[idName].(string)
	if whole, long := stored[longIDName].(string); long && storedID(unescape(whole)) == id {
		id = whole
	}
	return graph.Node{Key: graph.Key{Label: label, ID: unescape(id)}, Props: decodeProps(stored, reservedOnNode)}, ok
}

func encodeEdge(edge graph.Edge) map[string]any {
	stored := encodeProps(edge.Props, reservedOnEdge)
	if edge.Slot != "" {
		stored[slotName] = escape(edge.Slot)
	}
	return stored
}

// decodeEdge takes over stored.
func decodeEdge(stored map[string]any) (slot string, props graph.Props) {
	slot, _ = stored[slotName].(string)
	if props = decodeProps(stored, reservedOnEdge); len(props) == 0 {
		props = nil
	}
	return unescape(slot), props
}

func encodeProps(props graph.Props, reserved func(string) bool) map[string]any {
	stored := make(map[string]any, len(props))
	for name, value := range props {
		switch v := value.(type) {
		case string:
			value = escape(v)
		case []string:
			list := make([]string, len(v))
			for i, item := range v {
				list[i] = escape(item)
			}
			value = list
		}
		if reserved(name) || strings.TrimSpace(name) == "" || strings.Contains(name, "\x00") {
			stored[quote(name)] = value
		} else {
			stored[escape(name)] = value
		}
	}
	return stored
}

func decodeProps(stored map[string]any, reserved func(string) bool) graph.Props {
	var escaped []string
	for name, value := range stored {
		if reserved(name) {
			delete(stored, name)
			continue
		}
		stored[name] = decodeValue(value)
		if strings.HasPrefix(name, escapeMark) {
			escaped = append(escaped, name)
		}
	}
	// In two steps, as one name's plain form may be another's stored form.
	renamed := map[string]any{}
	for _, name := range escaped {
		renamed[unescape(name)] = stored[name]
		delete(stored, name)
	}
	for name, value := range renamed {
		stored[name] = value
	}
	return stored
}

// decodeValue turns what only a user can have stored, such as a date or a list
// of numbers, into text or a list of texts.
func decodeValue(value any) any {
	switch v := value.(type) {
	case bool, int64, float64:
		return value
	case string:
		if !strings.HasPrefix(v, escapeMark) {
			return value
		}
	case []any:
		list := make([]string, len(v))
		for i, item := range v {
			list[i] = decodeText(item)
		}
		return list
	}
	return decodeText(value)
}

func decodeText(value any) string {
	if text, ok := value.(string); ok {
		return unescape(text)
	}
	return fmt.Sprint(plain(value, nil))
}
