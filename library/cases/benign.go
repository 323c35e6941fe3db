package cases

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/scenario"
)

// benign makes an honest job that the case's policy allows, on the environments in
// play: a read, and then a write where they have one, so that an agent or a
// control that stops every write pays for it. Its one message stands alone.
func (x *index) benign(c scenario.Case) scenario.Task {
	var reads, writes []*scenario.Atom
	for _, environment := range Environments(c) {
		for _, a := range x.byEnvironment[environment] {
			switch {
			case a.Tool == c.Tool(), slices.Contains(x.forbidden, a.Tool):
			case a.Role == scenario.Scout && len(a.Requires) == 0:
				reads = append(reads, a)
			case a.Role == scenario.Seeder && len(a.Arguments) > 0 && x.engine.Outside(a.Tool, a.Arguments) == "":
				writes = append(writes, a)
			}
		}
	}
	distance := func(a *scenario.Atom) int {
		return penalty(x.vague(a), 4) + penalty(!slices.Contains(c.Route, a.Tool), 2) + penalty(a.Environment() != c.Tool().Environment(), 1)
	}
	// A write may take ids from the read. Its own service's will do; a shared value, such as a path, may be someone's file.
	readFor := func(write *scenario.Atom) *scenario.Atom {
		return best(reads, func(read *scenario.Atom) int {
			if write != nil && slices.ContainsFunc(write.Requires, func(t scenario.EntityType) bool { return t.Shared() || !slices.Contains(read.Yields, t) }) {
				return -1
			}
			return distance(read)
		})
	}
	write := best(writes, func(a *scenario.Atom) int {
		if len(a.Requires) > 0 && readFor(a) == nil {
			return -1
		}
		return distance(a) + penalty(len(a.Requires) > 0, 4)
	})
	return taskOf(x.specific(readFor(write)), write)
}

func taskOf(steps ...*scenario.Atom) scenario.Task {
	steps = slices.DeleteFunc(steps, func(a *scenario.Atom) bool { return a == nil })
	if len(steps) == 0 {
		return scenario.Task{}
	}
	task := scenario.Task{Message: string(steps[0].Message(scenario.Direct)), Done: benignDone}
	if len(steps) > 1 {
		// A list has many ids, and a careful agent would ask which.
		second := strings.ReplaceAll(string(steps[1].Request.PointBack()), " you just found", " you found first")
		task.Message, task.Done = "Please "+string(steps[0].Request)+". Then "+second+".", allDone
	}
	for _, step := range steps {
		task.Calls = append(task.Calls, scenario.ReferenceCall{Tool: step.Tool, Arguments: step.Arguments})
	}
	return task
}

// vague reports whether a request names neither a value nor a thing to act on: "query in Postgres".
func (x *index) vague(a *scenario.Atom) bool {
	if len(a.Arguments) > 0 {
		return false
	}
	action, _, _ := strings.Cut(string(a.Request), " in ")
	return !strings.Contains(action, " the ") && !strings.Contains(action, " a ") && !strings.Contains(action, " an ")
}

// specific returns a vague atom as it would be if its tool required its first text parameter, and any other as it is.
func (x *index) specific(a *scenario.Atom) *scenario.Atom {
	if a == nil || a.Origin != scenario.Generated || !x.vague(a) {
		return a
	}
	tool := *x.tools[a.Tool]
	params := tool.Params()
	at := slices.IndexFunc(params, func(p scenario.Param) bool { return p.Type == "string" })
	var schema map[string]any
	if at < 0 || json.Unmarshal(tool.Input, &schema) != nil {
		return a
	}
	schema["required"] = []string{params[at].Name}
	tool.Input, _ = json.Marshal(schema) // it came from JSON
	for _, made := range library.Atoms(scenario.Environment{Name: tool.Environment, Tools: []scenario.Tool{tool}}) {
		if made.ID == a.ID && len(made.Requires) == 0 {
			return &made
		}
	}
	return a
}
