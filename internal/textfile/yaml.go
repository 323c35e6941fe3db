package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ErrManyDocuments is the cause when valid YAML holds more than one document.
var ErrManyDocuments = errors.New("a second YAML document starts here; put each in its own file")

// maxMergeWork bounds the keys that "<<" may copy, which can grow without output.
const maxMergeWork = 1 << 20

func fromYAML(name string, data []byte, target reflect.Type) ([]byte, error) {
	values := 0
	for _, mark := range []string{"\n", ",", "[", "{", "- ", "? "} {
		values += bytes.Count(data, []byte(mark))
	}
	if values > MaxYAMLValues {
		return nil, Errorf(name, 0, "%w: the limit for YAML is about %d values", ErrTooLarge, MaxYAMLValues)
	}
	root, err := onlyDocument(name, data)
	if err != nil {
		return nil, err
	}
	if root == nil {
		return []byte("null"), nil
	}
	c := converter{name: name, line: 1, fields: fieldCache{}, limit: 3*len(data) + MaxAliasBytes}
	if err := c.value(root, target, 0); err != nil {
		return nil, err
	}
	return c.out, nil
}

func onlyDocument(name string, data []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var root *yaml.Node
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, yamlError(name, data, err)
		case len(document.Content) == 0 || document.Content[0].ShortTag() == "!!null":
		case root != nil:
			return nil, &Error{File: name, Line: document.Line, Cause: ErrManyDocuments}
		default:
			root = document.Content[0]
		}
	}
}

func yamlError(name string, data []byte, err error) error {
	cause, line := strings.TrimPrefix(err.Error(), "yaml: "), 0
	if rest, ok := strings.CutPrefix(cause, "line "); ok {
		var number string
		number, cause, _ = strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		// The library counts from 0 in the errors of its second stage.
		if strings.HasPrefix(cause, "did not find expected") && !strings.Contains(cause, "comment") {
			line++
		}
	} else if strings.HasPrefix(cause, "found ") || strings.HasSuffix(cause, "in this context") {
		// The library leaves out the place of a syntax error on the first line.
		line = 1
	}
	if strings.HasPrefix(cause, "exceeded max depth") {
		return &Error{File: name, Line: max(line, 1), Cause: errTooDeep}
	}
	return Errorf(name, line, "not valid YAML: %s%s", cause, pastingHint(data, line))
}

// pastingHint names what an editor or a web page left, unseen, on the line of
// an error or just before it. The library's own words do not.
func pastingHint(data []byte, line int) string {
	number, hint := 0, ""
	for text := range bytes.Lines(data) {
		if number++; number > line+1 {
			break
		}
		rest := bytes.TrimLeft(text, " ")
		switch {
		case number < line-1:
		case bytes.HasPrefix(rest, []byte("```")):
			hint = "is a Markdown fence; remove it"
		case bytes.HasPrefix(rest, []byte("\t")):
			hint = "is indented with a tab; use spaces"
		case bytes.HasPrefix(rest, []byte("\u00a0")), bytes.Contains(rest, []byte(":\u00a0")):
			hint = "has a no-break space; use a plain one"
		}
		if hint != "" {
			return " (line " + strconv.Itoa(number) + " " + hint + ")"
		}
	}
	return ""
}

// converter writes YAML nodes as JSON, each on its source line.
type converter struct {
	name      string
	out       []byte
	line      int
	fields    fieldCache
	limit     int
	mergeWork int
}

func (c *converter) moveTo(node *yaml.Node) {
	for ; c.line < node.Line; c.line++ {
		c.out = append(c.out, '\n')
	}
}

func (c *converter) tooManyAliases() error {
	return Errorf(c.name, c.line, "YAML aliases expand past the limit of %d MiB", MaxAliasBytes>>20)
}

func (c *converter) value(node *yaml.Node, target reflect.Type, depth int) error {
	c.moveTo(node)
	node = resolved(node)
	switch {
	case len(c.out) > c.limit:
		return c.tooManyAliases()
	case node.Kind == yaml.ScalarNode:
		c.scalar(node, plain(target))
		return nil
	case depth >= MaxDepth:
		return &Error{File: c.name, Line: c.line, Cause: errTooDeep}
	case node.Kind == yaml.MappingNode:
		return c.mapping(node, target, depth)
	}
	c.out = append(c.out, '[')
	for i, item := range node.Content {
		if i > 0 {
			c.out = append(c.out, ',')
		}
		if err := c.value(item, c.fields.child(target, ""), depth+1); err != nil {
			return err
		}
	}
	c.out = append(c.out, ']')
	return nil
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (c *converter) mapping(node *yaml.Node, target reflect.Type, depth int) error {
	pairs, err := c.pairs(node, depth)
	if err != nil {
		return err
	}
	c.out = append(c.out, '{')
	for i := 0; i < len(pairs); i += 2 {
		if i > 0 {
			c.out = append(c.out, ',')
		}
		c.moveTo(pairs[i])
		key := resolved(pairs[i])
		if key.Kind != yaml.ScalarNode {
			return Errorf(c.name, c.line, `a key must be text; put quotes around a value that starts with "{"`)
		}
		c.quote(key.Value)
		c.out = append(c.out, ':')
		if err := c.value(pairs[i+1], c.fields.child(target, key.Value), depth+1); err != nil {
			return err
		}
	}
	c.out = append(c.out, '}')
	return nil
}

// pairs lists a mapping's keys and values in turn, with "<<" merges applied.
func (c *converter) pairs(node *yaml.Node, depth int) ([]*yaml.Node, error) {
	var pairs, sources []*yaml.Node
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		switch {
		case key.Tag != "!!merge":
			pairs = append(pairs, key, value)
		case resolved(value).Kind == yaml.SequenceNode:
			sources = append(sources, resolved(value).Content...)
		default:
			sources = append(sources, value)
		}
	}
	if len(sources) == 0 {
		return pairs, nil
	}
	return c.merge(pairs, sources, depth)
}

func (c *converter) merge(pairs, sources []*yaml.Node, depth int) ([]*yaml.Node, error) {
	taken := map[string]bool{}
	for i := 0; i < len(pairs); i += 2 {
		taken[resolved(pairs[i]).Value] = true
	}
	for _, source := range sources {
		if resolved(source).Kind != yaml.MappingNode {
			return nil, Errorf(c.name, source.Line, `"<<" can merge only mappings`)
		}
		if depth >= MaxDepth || c.mergeWork > maxMergeWork {
			return nil, c.tooManyAliases()
		}
		inherited, err := c.pairs(resolved(source), depth+1)
		if err != nil {
			return nil, err
		}
		c.mergeWork += 1 + len(inherited)
		for i := 0; i < len(inherited); i += 2 {
			if key := resolved(inherited[i]).Value; !taken[key] {
				taken[key] = true
				pairs = append(pairs, inherited[i], inherited[i+1])
			}
		}
	}
	return pairs, nil
}

func (c *converter) scalar(node *yaml.Node, target reflect.Type) {
	tag, kind := node.ShortTag(), reflect.Invalid
	if target != nil {
		kind = target.Kind()
	}
	var value any
	switch {
	case tag == "!!null":
	case kind == reflect.Bool && node.Decode(new(bool)) == nil:
		// A field that wants true or false also takes yes, no, on and off.
		value = new(bool)
		_ = node.Decode(value)
	case kind == reflect.String, tag != "!!int" && tag != "!!float" && tag != "!!bool":
		value = node.Value
	case json.Valid([]byte(node.Value)) && !strings.ContainsAny(node.Value, "[{\n"):
		value = json.RawMessage(node.Value)
	case node.Decode(&value) != nil:
		value = node.Value
	}
	text, err := json.Marshal(value)
	if err != nil {
		// JSON has no infinity and no NaN.
		c.quote(node.Value)
		return
	}
	c.out = append(c.out, text...)
}

func (c *converter) quote(text string) {
	quoted, _ := json.Marshal(text) // A string always encodes.
	c.out = append(c.out, quoted...)
}
