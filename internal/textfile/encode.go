package textfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"
)

// EncodeYAML writes a value as YAML, by its JSON names. Text is always quoted, so
// that none reads back as a number or as markup. The lists under the named keys take one line.
func EncodeYAML(value any, inline ...string) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	node, err := nodeOf(json.NewDecoder(bytes.NewReader(text)), inline)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = encoder.Encode(node)
	return out.Bytes(), err
}

func nodeOf(decoder *json.Decoder, inline []string) (*yaml.Node, error) {
	token, err := decoder.Token()
	node := &yaml.Node{Kind: yaml.SequenceNode}
	if text, ok := token.(string); ok {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}, nil
	} else if token == json.Delim('{') {
		node.Kind = yaml.MappingNode
	} else if token != json.Delim('[') {
		return node, cmp.Or(err, node.Encode(token))
	}
	for decoder.More() {
		item, err := nodeOf(decoder, inline)
		if err != nil {
			return nil, err
		}
		if n := len(node.Content); node.Kind == yaml.MappingNode && n%2 == 0 {
			item.Style = 0
		} else if node.Kind == yaml.MappingNode && slices.Contains(inline, node.Content[n-1].Value) {
			item.Style = yaml.FlowStyle
		}
		node.Content = append(node.Content, item)
	}
	_, err = decoder.Token()
	return node, err
}
