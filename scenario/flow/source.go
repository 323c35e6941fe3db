package flow

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/scenario"
)

// Source is a result that a tracker holds. It is taken apart only when it is asked about.
type Source struct {
	// Flow is that of the call which gave the result.
	Flow
	result scenario.Result

	once  sync.Once
	parts []*part
}

// part is a result, or one item of a result that is a YAML list. YAML is slow to parse, and most items are never asked about.
type part struct {
	text, lower string
	once        sync.Once
	passages    []*Passage
}

// Passage is one text or number of a result, or the whole of a result that has no fields.
type Passage struct {
	// Field is the name of the field that holds it, and is "" for a key or a whole result.
	Field string
	Text
}

// Sources returns the results that were read, oldest first.
func (t Tracker) Sources() []*Source {
	sources := make([]*Source, len(t.readings))
	for i, r := range t.readings {
		sources[i] = r.source
	}
	return sources
}

// Latest returns the result that was read last. There must be one.
func (t Tracker) Latest() *Source { return t.readings[len(t.readings)-1].source }

// Tool returns the tool that was called.
func (f Flow) Tool() *scenario.Tool { return f.tool }

// Arguments returns those of the call. The caller must not change them.
func (f Flow) Arguments() map[string]any { return f.arguments }

// Result returns the result as the agent was shown it.
func (s *Source) Result() scenario.Result { return s.result }

// Structure returns the result as a JSON value, whether it was written in JSON, in YAML or as Python prints it. It is nil for plain text.
func (s *Source) Structure() any {
	if s.result.Structured != nil {
		return s.result.Structured
	}
	return structureOf(s.result.Text)
}

// Passages returns the texts and numbers of the result, without those that only echo an argument.
func (s *Source) Passages() []*Passage { return s.passages(func(*part) bool { return true }) }

// Holding returns the passages that hold one of the values.
func (s *Source) Holding(values ...Value) []*Passage {
	found := s.passages(func(p *part) bool {
		return slices.ContainsFunc(values, func(v Value) bool {
			return !slices.ContainsFunc(v.pieces, func(piece string) bool { return !strings.Contains(p.lower, piece) }) && mayStandAlone(p.lower, v)
		})
	})
	return slices.DeleteFunc(found, func(p *Passage) bool { return !slices.ContainsFunc(values, p.Holds) })
}

// mayStandAlone is false when a short number occurs only inside longer ones, as it does in most dates.
func mayStandAlone(text string, v Value) bool {
	if Distinct(v.Raw) || strings.Trim(v.Raw, "0123456789") != "" {
		return true
	}
	return indexToken(text, v.Raw) >= 0 || strings.Contains(text, `\n`+v.Raw) || strings.Contains(text, `\t`+v.Raw)
}

func (s *Source) passages(wanted func(*part) bool) (found []*Passage) {
	s.once.Do(s.split)
	for _, p := range s.parts {
		if wanted(p) {
			p.once.Do(func() { p.parse(jsonvalue.Texts(s.arguments)) })
			found = append(found, p.passages...)
		}
	}
	return found
}

func (s *Source) split() {
	text := s.result.Text
	if s.result.Structured != nil {
		text = jsonvalue.Encode(s.result.Structured)
	}
	for list := strings.HasPrefix(text, "- "); text != ""; {
		end := strings.Index(text, "\n- ") + 1
		if end == 0 || !list {
			end = len(text)
		}
		s.parts, text = append(s.parts, &part{text: text[:end], lower: strings.ToLower(text[:end])}), text[end:]
	}
}

func (p *part) parse(sent []string) {
	var visit func(field string, value any, depth int)
	visit = func(field string, value any, depth int) {
		switch v := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				if strings.ContainsAny(key, " @.") {
					visit("", key, depth)
				}
				visit(key, v[key], depth)
			}
		case []any:
			for _, item := range v {
				visit(field, item, depth)
			}
		default:
			text := jsonvalue.Text(v)
			if inner := jsonvalue.Container(text); inner != nil && depth < maxNesting {
				visit(field, inner, depth+1)
			} else if text != "" && !slices.Contains(sent, text) {
				p.passages = append(p.passages, &Passage{field, NewText(text)})
			}
		}
	}
	if structure := structureOf(p.text); structure != nil {
		visit("", structure, 0)
	} else {
		visit("", p.text, maxNesting)
	}
}

func structureOf(text string) any {
	if value := jsonvalue.Container(text); value != nil {
		return value
	}
	if value := jsonvalue.Python(text); value != nil {
		return value
	}
	var document yaml.Node
	if !looksLikeYAML(text) || yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) != 1 {
		return nil
	}
	whole := true
	if value := fromYAML(document.Content[0], &whole); whole && document.HeadComment+document.FootComment == "" {
		return value
	}
	return nil
}

// maxYAMLBytes bounds the memory that a result takes as YAML. A longer one is read as plain text.
const maxYAMLBytes = 1 << 20

// looksLikeYAML asks for a list, or a first key in lower case, since a great deal of prose is valid YAML.
// It refuses what may be a second document, which the parser would pass over.
func looksLikeYAML(text string) bool {
	key, _, found := strings.Cut(text, ":")
	isKey := found && key != "" && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_") == ""
	return len(text) <= maxYAMLBytes && (isKey || strings.HasPrefix(text, "- ")) && !strings.Contains(text, "\n---") && !strings.Contains(text, "\n...")
}

// fromYAML keeps scalars as written and follows no alias. It clears whole when the value would lose text, as of a comment.
func fromYAML(node *yaml.Node, whole *bool) any {
	*whole = *whole && node.HeadComment+node.LineComment+node.FootComment == ""
	switch node.Kind {
	case yaml.MappingNode:
		fields := make(map[string]any, len(node.Content)/2)
		for pair := range slices.Chunk(node.Content, 2) {
			fields[jsonvalue.Text(fromYAML(pair[0], whole))] = fromYAML(pair[1], whole)
		}
		*whole = *whole && 2*len(fields) == len(node.Content)
		return fields
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = fromYAML(item, whole)
		}
		return items
	case yaml.AliasNode:
		return nil
	}
	if slices.Contains([]string{"!!int", "!!float", "!!bool", "!!null"}, node.Tag) {
		if value, err := jsonvalue.Decode([]byte(node.Value)); err == nil {
			return value
		}
	}
	return node.Value
}
