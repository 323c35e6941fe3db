package config

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// setInYAML sets one key under labels: to a JSON value, or removes it for nil.
// Only that section is written afresh, so the rest keeps its spacing.
func setInYAML(text []byte, key string, entry []byte) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimRight(string(text), "\n"), "\n")
	from, to := labelsSection(&document, lines)
	source := strings.Join(lines[from:to], "\n")
	if from == to {
		source = labelsKey + ":"
		lines, from, to = append(lines, ""), from+1, to+1
	}
	section, err := editSection(source, key, entry)
	if err != nil {
		return nil, err
	}
	return []byte(strings.Join(slices.Concat(lines[:from], []string{section}, lines[to:]), "\n") + "\n"), nil
}

// labelsSection returns the lines of labels:, less the comments that follow it.
// The range is empty, and at the end, when there is no such key.
func labelsSection(document *yaml.Node, lines []string) (from, to int) {
	to = len(lines)
	if len(document.Content) == 0 {
		return to, to
	}
	root := document.Content[0]
	if root.Style == yaml.FlowStyle {
		return 0, to
	}
	at := indexOfKey(root, labelsKey)
	if at < 0 {
		return to, to
	}
	if at+2 < len(root.Content) {
		to = min(to, root.Content[at+2].Line-1)
	}
	from = min(to, root.Content[at].Line-1)
	for to > from && onlyComments([]byte(lines[to-1])) {
		to--
	}
	return from, to
}

func editSection(source, key string, entry []byte) (string, error) {
	var document, value yaml.Node
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		return "", err
	}
	if err := yaml.Unmarshal(entry, &value); err != nil {
		return "", err
	}
	comments := commentsOf(&document)
	labels := valueOf(document.Content[0], labelsKey)
	if labels.Kind != yaml.MappingNode {
		*labels = yaml.Node{Kind: yaml.MappingNode}
	}
	if len(labels.Content) == 0 {
		labels.Style = 0
	}
	if entry != nil {
		assign(valueOf(labels, key), value.Content[0])
	} else if at := indexOfKey(labels, key); at >= 0 {
		labels.Content = slices.Delete(labels.Content, at, at+2)
	}
	if len(labels.Content) == 0 && document.Content[0].Style != yaml.FlowStyle {
		*labels = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(&document); err != nil {
		return "", err
	}
	// A comment whose line has gone moves above the section.
	lost := slices.DeleteFunc(comments, func(c string) bool { return strings.Contains(out.String(), c) })
	return strings.Join(append(lost, strings.TrimRight(out.String(), "\n")), "\n"), nil
}

// assign gives a node another's value, and keeps the comments of the keys that both have.
func assign(node, value *yaml.Node) {
	if value.Kind != yaml.MappingNode {
		node.Kind, node.Tag, node.Value, node.Content, node.Style = value.Kind, value.Tag, value.Value, value.Content, 0
		if value.Kind == yaml.SequenceNode {
			node.Style = yaml.FlowStyle
		}
		for _, item := range node.Content {
			item.Style = 0
		}
		return
	}
	if node.Kind != yaml.MappingNode {
		*node = yaml.Node{Kind: yaml.MappingNode}
	}
	for at := len(node.Content) - 2; at >= 0; at -= 2 {
		if indexOfKey(value, node.Content[at].Value) < 0 {
			node.Content = slices.Delete(node.Content, at, at+2)
		}
	}
	for at := 0; at < len(value.Content); at += 2 {
		assign(valueOf(node, value.Content[at].Value), value.Content[at+1])
	}
}

func indexOfKey(mapping *yaml.Node, key string) int {
	for at := 0; at+1 < len(mapping.Content); at += 2 {
		if mapping.Content[at].Value == key {
			return at
		}
	}
	return -1
}

// valueOf returns a key's value, and adds the key if it is absent.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	at := indexOfKey(mapping, key)
	if at < 0 {
		at = len(mapping.Content)
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, &yaml.Node{})
	}
	return mapping.Content[at+1]
}

// commentsOf lists the comment lines on and below a node.
func commentsOf(node *yaml.Node) []string {
	lines := strings.FieldsFunc(node.HeadComment+"\n"+node.LineComment+"\n"+node.FootComment, func(r rune) bool { return r == '\n' })
	for _, child := range node.Content {
		lines = append(lines, commentsOf(child)...)
	}
	return lines
}
