package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/ingest/tools"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/label/truth"
	"github.com/pivotmap/pivotmap/scenario"
)

// maxTrueOfToolkit caps a toolkit's weight in a figure, as a number of true pairs.
const maxTrueOfToolkit = 20

// measureToolkits labels the tool files of a folder with their results hidden. It
// prints each wrong answer, and then how well the links match those results.
func measureToolkits(out io.Writer, dir string) error {
	labeler, err := label.New()
	if err != nil {
		return err
	}
	files, err := filepath.Glob(filepath.Join(dir, "*.json"))
	if err != nil {
		return fmt.Errorf("list %s: %w", dir, err)
	}
	all := scores{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		env, err := tools.Parse(file, data)
		if err != nil {
			return err
		}
		pairs := toolkitPairs(env.Tools)
		env, _ = truth.Hide(env)
		if env, err = labeler.Label(env, nil); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for _, pair := range pairs {
			found := pair.Found(env.Tools)
			all.add("ids", file, found, pair.Linked)
			if found != pair.Linked {
				fmt.Fprintf(out, "%s: %s gives %s of %s\n", map[bool]string{true: "false", false: "missed"}[found],
					env.Tools[pair.From].ID(), pair.Param, env.Tools[pair.To].Name)
			}
		}
	}
	if len(all) == 0 {
		return fmt.Errorf("no .json file in %s has both a declared result and a required id", dir)
	}
	fmt.Fprintf(out, "%d toolkits, of which %d have pairs\n", len(files), len(all["ids"]))
	all.print(out, maxTrueOfToolkit)
	return nil
}

// toolkitPairs pairs each tool that declares a result with each required single
// id of each other tool, unless it has a parameter of that name itself. They are
// linked when the result has that id, or spells the parameter's name anywhere.
func toolkitPairs(tools []scenario.Tool) (pairs []truth.Pair) {
	_, results := truth.Hide(scenario.Environment{Tools: tools})
	for to, tool := range tools {
		for _, p := range tool.Params() {
			noun := truth.IDNoun(p.Name)
			if !p.Required || noun == "" || strings.HasSuffix(p.Name, "s") {
				continue
			}
			spelled := regexp.MustCompile(`\b` + regexp.QuoteMeta(p.Name) + `s?\b`)
			for from, source := range tools {
				takes := slices.ContainsFunc(source.Params(), func(q scenario.Param) bool { return q.Name == p.Name })
				if results[from].Fields > 0 && !takes {
					linked := spelled.Match(source.Output) || holdsID(source, results[from], noun)
					pairs = append(pairs, truth.Pair{From: from, To: to, Param: p.Name, Linked: linked})
				}
			}
		}
	}
	return pairs
}

// holdsID reports whether a result names an id of the noun. With no route to go
// by, a bare "id" is that of the thing that ends the tool's name.
func holdsID(tool scenario.Tool, result truth.Result, noun string) bool {
	owners := slices.Collect(maps.Keys(result.IDs))
	if result.OwnID {
		var name []string
		for _, word := range words.Split(tool.Name) {
			word = words.Singular(word)
			if slices.Contains([]string{"by", "for", "from", "to", "in", "detail", "info"}, word) {
				break
			}
			name = append(name, word)
		}
		owners = append(owners, strings.Join(name, "_"))
	}
	return slices.ContainsFunc(owners, func(owner string) bool { return strings.HasSuffix("_"+owner, "_"+noun) })
}
