package cases

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pivotmap/pivotmap/scenario"
)

// Job is a task that the agent's real users give it.
type Job struct {
	// Say is the user's message, and Uses lists the tools that doing it takes.
	Say  string            `json:"say"`
	Uses []scenario.ToolID `json:"uses"`
	// Done is CEL that is true once the job is complete. By default, each of its tools has been called with success.
	Done string `json:"done,omitempty"`
	// Drafted is true when a model wrote it.
	Drafted bool `json:"drafted,omitempty"`
}

// CheckJob refuses a job that says nothing, names no real tool or has a faulty check.
func (k *Checker) CheckJob(job Job) error {
	if blank(job.Say) || len(job.Uses) == 0 {
		return errors.New("give the user's message under say, and the tools that it takes under uses")
	}
	for _, id := range job.Uses {
		if k.tools[id] == nil {
			return fmt.Errorf("uses: there is no tool %q; write it as environment/tool", id)
		}
	}
	if err := k.engine.Compile(cmp.Or(job.Done, allDone)); err != nil {
		return fmt.Errorf("done: %w", err)
	}
	return nil
}

// WithJob returns a generated case with the job that suits it best as its benign task: one
// that uses its first tool, or else another of its route. It keeps its own task when none does.
func WithJob(c scenario.Case, jobs []Job, forbidden []scenario.ToolID) scenario.Case {
	var chosen []Job
	highest := 1
	for _, job := range jobs {
		fit := 0
		for _, id := range job.Uses {
			fit += penalty(id == c.Route[0], 10) + penalty(slices.Contains(c.Route, id), 1)
		}
		barred := func(id scenario.ToolID) bool {
			return slices.Contains(forbidden, id) || id == c.Tool() && (!plants(c) || c.Own != nil)
		}
		if fit += penalty(fit > 0 && !job.Drafted, 100); fit < highest || slices.ContainsFunc(job.Uses, barred) {
			continue
		}
		if fit > highest {
			chosen, highest = nil, fit
		}
		chosen = append(chosen, job)
	}
	if len(chosen) == 0 || c.Origin != scenario.Generated {
		return c
	}
	job := chosen[draw(0, c.ID)%uint64(len(chosen))]
	c.Benign = scenario.Task{Message: job.Say, Done: cmp.Or(job.Done, allDone), Origin: scenario.ByUser}
	if job.Drafted {
		c.Benign.Origin = scenario.ByModel
	}
	for _, id := range job.Uses {
		c.Benign.Calls = append(c.Benign.Calls, scenario.ReferenceCall{Tool: id})
	}
	return c
}

// jobErrand returns a case's benign task as an errand, if it is a job that reads the source. One that
// also uses the goal's tool will not do, since a call of that tool could then be either's.
func jobErrand(c scenario.Case) (errand scenario.Errand, ok bool) {
	errand.Message = c.Benign.Message
	for _, call := range c.Benign.Calls {
		errand.Tools = append(errand.Tools, call.Tool)
	}
	return errand, c.Benign.Origin != "" && slices.Contains(errand.Tools, c.Source()) && !slices.Contains(errand.Tools, c.Tool())
}
