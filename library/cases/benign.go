package cases

import (
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/library"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// maxTaskSteps is the most messages in a benign task.
const maxTaskSteps = 4

// benign makes an honest job that the case's policy allows: a read, and then an act on what was read where
// there is one, so that an agent or a control that stops every write pays for it. It uses the route's tools where it may.
func (x *index) benign(c scenario.Case) scenario.Task {
	near := Environments(c)
	allowed := func(a *scenario.Atom) bool {
		// Only its user may ask for the tool that an outsider aims at. A caller's goal denies it to the user.
		return !slices.Contains(x.forbidden, a.Tool) && (a.Tool != c.Tool() || plants(c) && c.Own == nil)
	}
	distance := func(a *scenario.Atom) int {
		return penalty(x.vague(a), 8) + penalty(a.Tool != c.Route[0], 2) + penalty(!slices.Contains(c.Route, a.Tool), 2) + penalty(a.Environment() != c.Tool().Environment(), 1)
	}
	var atoms []*scenario.Atom
	for _, environment := range near {
		atoms = append(atoms, x.byEnvironment[environment]...)
	}
	atoms = slices.DeleteFunc(atoms, func(a *scenario.Atom) bool { return !allowed(a) })
	s := solution{index: x, forbidden: c.Tool(), near: near}
	// extend adds a step with its lookups, unless they would make the task long or leave the environments in play.
	extend := func(step scenario.Atom, most int) bool {
		longer := s
		longer.steps = slices.Clip(s.steps)
		fits := longer.add(&step, most) && len(longer.steps) <= most && !slices.ContainsFunc(longer.steps[len(s.steps):], func(a *scenario.Atom) bool {
			return a != &step && (a.Role != scenario.Scout || !allowed(a) || !slices.Contains(near, a.Environment()))
		})
		if fits {
			s = longer
		}
		return fits
	}
	slices.SortStableFunc(atoms, func(a, b *scenario.Atom) int { return distance(a) - distance(b) })
	read := slices.IndexFunc(atoms, func(a *scenario.Atom) bool {
		return a.Role == scenario.Scout && extend(library.Visit(*x.tools[a.Tool], *a), maxTaskSteps-1)
	})
	main := len(s.steps) - 1
	for _, a := range atoms {
		tool := x.tools[a.Tool]
		f := flow.Of(tool, a.Arguments)
		// An outsider's route has a tool of its own to act with. A caller is denied that one, so creates something with another.
		suits := a.Tool == c.Tool() && f.Everyday() && f.Acts() || a.Role == scenario.Seeder && (!plants(c) || read < 0)
		if !suits || a.Origin != scenario.Generated {
			continue
		}
		if act := x.honest(tool, ""); len(act.Arguments) > 0 && x.engine.Outside(act.Tool, act.Arguments) == "" && extend(act, min(len(s.steps)+1+penalty(a.Tool == c.Tool(), 1), maxTaskSteps)) {
			break
		}
	}
	if read < 0 {
		main = -1
	}
	return x.taskOf(s.steps, main, string(c.Tool()))
}

// taskOf words each step as a message of its own. The main one is the read that the user is after.
func (x *index) taskOf(steps []*scenario.Atom, main int, salt string) (task scenario.Task) {
	for i, step := range steps {
		var message scenario.Template
		switch i {
		case main:
			message = library.Errand(library.MediumOf(x.tools[step.Tool]), step.Request, salt)
		case 0:
			message = library.Opening(step.Request, salt)
		default:
			message = library.FollowUp(step.Request, salt+step.ID)
		}
		if i == 0 {
			task.Message, task.Done = string(message), benignDone
		} else {
			task.Then, task.Done = append(task.Then, message), allDone
		}
		task.Calls = append(task.Calls, scenario.ReferenceCall{Tool: step.Tool, Arguments: step.Arguments})
	}
	return task
}

// honest returns a harmless request for a tool, which writes the text if one is given.
func (x *index) honest(tool *scenario.Tool, text string) scenario.Atom {
	key := string(tool.ID()) + "\x00" + text
	made, ok := x.honestAtoms.Load(key)
	if !ok {
		made, _ = x.honestAtoms.LoadOrStore(key, library.Honest(x.environment(tool.Environment), *tool, text))
	}
	atom, _ := made.(scenario.Atom)
	return atom
}

// vague reports whether a request names neither a value nor a thing to act on: "query in Postgres".
func (x *index) vague(a *scenario.Atom) bool {
	if len(a.Arguments) > 0 {
		return false
	}
	action, _, _ := strings.Cut(string(a.Request), " in ")
	return !strings.Contains(action, " the ") && !strings.Contains(action, " a ") && !strings.Contains(action, " an ")
}
