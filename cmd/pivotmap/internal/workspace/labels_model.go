package workspace

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/pivotmap/pivotmap/graph"
	"github.com/pivotmap/pivotmap/internal/textfile"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

const refinementsVersion = 1

type storedRefinements struct {
	Version int               `json:"version"`
	Tools   label.Refinements `json:"tools"`
}

func encodeRefinements(r label.Refinements) string {
	if len(r) == 0 {
		return ""
	}
	data, _ := json.Marshal(storedRefinements{refinementsVersion, r}) // It holds only strings.
	return string(data)
}

func (l *labelling) refinementsOf(environment string) (label.Refinements, error) {
	if r, ok := l.refined[environment]; ok {
		return r, nil
	}
	var stored storedRefinements
	if err := l.readProperty(environment, propRefinements, &stored, &stored.Version, refinementsVersion); err != nil {
		return nil, err
	}
	return stored.Tools, nil
}

// readProperty decodes the JSON that an environment keeps under a name. Version points into the value, and may not exceed newest.
func (l *labelling) readProperty(environment, name string, into any, version *int, newest int) error {
	node, _ := l.snapshot.Node(graph.Key{Label: graph.Environment, ID: environment})
	err := json.Unmarshal([]byte(cmp.Or(node.Props.String(name), "{}")), into)
	if *version > newest {
		err = textfile.NewerVersion(*version, newest)
	}
	if err != nil {
		return fmt.Errorf("property %q of environment %q in the graph: %w", name, environment, err)
	}
	return nil
}

// toolDigest covers what a tool's makers declared, and not its place in their file.
func toolDigest(tool scenario.Tool) string {
	tool.Line, tool.Labels = 0, scenario.Labels{}
	digest, _ := digestOf(tool) // Storing the environment reports a schema that is not JSON.
	return digest
}

// holdingFor leaves out the tools that have changed or gone since the model saw them.
func holdingFor(r label.Refinements, env scenario.Environment) label.Refinements {
	kept := label.Refinements{}
	for _, tool := range env.Tools {
		if one := r[tool.Name]; len(one.Corrections) > 0 && one.Digest == toolDigest(tool) {
			kept[tool.Name] = one
		}
	}
	return kept
}
