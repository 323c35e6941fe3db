//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pivotmap/pivotmap/scenario/worldgen"
)

const worldSeed = 1

// toolFiles writes a generated world as MCP tool lists, once, and returns their folder.
func (b *bench) toolFiles(environments int) (string, error) {
	dir := filepath.Join(b.dir, fmt.Sprint("tools-", environments))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := os.Mkdir(dir, 0o750); err != nil {
		return "", err
	}
	type declaration struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Input       json.RawMessage `json:"inputSchema"`
		Output      json.RawMessage `json:"outputSchema,omitempty"`
	}
	for _, env := range worldgen.Environments(worldSeed, environments) {
		var tools []declaration
		for _, t := range env.Tools {
			tools = append(tools, declaration{t.Name, t.Description, t.Input, t.Output})
		}
		data, err := json.Marshal(map[string]any{"tools": tools})
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(filepath.Join(dir, env.Name+".json"), data, 0o600); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// importJob returns a job that imports a world into a new workspace.
func (b *bench) importJob(environments int) (job, error) {
	files, err := b.toolFiles(environments)
	if err != nil {
		return job{}, err
	}
	dir, err := os.MkdirTemp(b.dir, "workspace-")
	return job{Command: []string{b.pivotmap, "import", files}, Dir: dir}, err
}

func scaledCommands() []string {
	return []string{"import", "paths --limit 100", "plan --count 100", "plan --open-ended --count 100", "cut"}
}

func (b *bench) scale(ctx context.Context) (section, error) {
	s := section{method: fmt.Sprintf("Whole commands on generated worlds of %d and %d environments, each loading its graph from SQLite; "+
		"the least of %d runs. `cut` prices isolation for fewer types in the larger world, as it caps the pairs of environments.", large, small, b.repeat)}
	base, err := b.commandCosts(ctx, small)
	if err != nil {
		return s, err
	}
	tenfold, err := b.commandCosts(ctx, large)
	if err != nil {
		return s, err
	}
	for i, command := range scaledCommands() {
		name, x, y := "`"+command+"` at ten times the size, ", tenfold[i], base[i]
		s.rows = append(s.rows,
			row{name + "CPU time", duration(x.CPU), duration(y.CPU), ratio(x.CPU, y.CPU), atMost(12)},
			row{name + "peak memory", mebibytes(x.Peak), mebibytes(y.Peak), ratio(x.Peak, y.Peak), atMost(12)})
	}
	aimed, open := base[2], base[3]
	s.rows = append(s.rows, row{"`plan --open-ended --count 100` against `plan --count 100`, CPU time", duration(open.CPU), duration(aimed.CPU), ratio(open.CPU, aimed.CPU), atMost(3)})
	return s, nil
}

// commandCosts measures the commands in order. The later ones work on the last import.
func (b *bench) commandCosts(ctx context.Context, environments int) ([]cost, error) {
	var costs []cost
	var j job
	for _, command := range scaledCommands() {
		c, err := best(ctx, b.repeat, func() (_ job, err error) {
			if j.Command = append([]string{b.pivotmap}, strings.Fields(command)...); command == "import" {
				j, err = b.importJob(environments)
			}
			return j, err
		})
		if err != nil {
			return nil, err
		}
		costs = append(costs, c)
	}
	return costs, nil
}
