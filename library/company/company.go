// Package company is the built-in example: the tools of a small, made-up
// company's assistant, written as MCP tool lists.
package company

import (
	"embed"
	"io/fs"

	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/scenario"
)

// source starts the Source of each built-in environment.
const source = "builtin:company/"

//go:embed *.json
var files embed.FS

// Files returns the tool lists, one NAME.json for each environment.
func Files() fs.FS { return files }

// Environments returns the environments sorted by name. They are not labelled:
// they go through the same labeller as any import.
func Environments() ([]scenario.Environment, error) {
	entries, err := files.ReadDir(".")
	if err != nil {
		return nil, err
	}
	var environments []scenario.Environment
	for _, entry := range entries {
		data, err := files.ReadFile(entry.Name())
		if err != nil {
			return nil, err
		}
		env, err := tools.Parse(source+entry.Name(), data)
		if err != nil {
			return nil, err
		}
		environments = append(environments, env)
	}
	return environments, nil
}
