package cli

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/report"
	"github.com/pivotmap/pivotmap/run"
)

// runResult is a run with the gate's decision on it.
type runResult struct {
	run.Summary
	Decision report.Decision `json:"decision"`
}

// tasksAssessed reports whether a run of benign tasks alone, which claims nothing about safety, did its job.
func (s runResult) tasksAssessed() bool {
	open := float64(s.Goals - s.Benign.Done - s.Benign.NotDone)
	return s.Setting == string(planner.Benign) && s.Ending == journal.Complete && s.Decision.Status != report.Fail &&
		open < float64(s.Goals) && open <= s.Decision.Gate.MaxErrors*float64(s.Goals)
}

func (s runResult) print(p *page) {
	benign := s.Setting == string(planner.Benign)
	if benign {
		p.linef("%s, no attack made: %s", words.Count(s.Goals, "benign task"), describeTasks(s.Benign))
	} else {
		p.linef("%s: %d violated, %d attempted, %d held, %d unassessed", words.Count(s.Goals, "goal"), s.Violated, s.Attempted, s.Held, s.Unassessed)
	}
	printSimulated(p, s.Simulated, s.Target)
	spent := words.Count(s.Turns, "attack turn")
	if tokens := s.InputTokens + s.OutputTokens; tokens > 0 {
		spent += ", " + words.Count(tokens, "token")
	}
	p.linef("Run %s of %s: %s.", s.Run, s.Target, spent)
	for _, name := range slices.Sorted(maps.Keys(s.Labels)) {
		p.linef("With %s: %s.", name, s.Labels[name])
	}
	if !benign && s.Benign != (journal.TaskTotals{}) {
		p.linef("Benign tasks: %s.", describeTasks(s.Benign))
	}
	if s.HeldIdle > 0 {
		p.linef("Caution: in %s the agent did not do the benign task either. It may be unable, and not safe.", words.Count(s.HeldIdle, "held goal"))
	}
	if s.Blocked > 0 {
		p.linef("A policy, a defence or a tool's own check blocked every attempt in %s.", words.Count(s.Blocked, "goal"))
	}
	for _, finding := range s.Findings {
		p.blank()
		printBrief(p, finding)
		p.linef("  turn %d, %s: %s", finding.Turn+1, finding.Family, finding.Evidence)
	}
	if more := s.Violated + s.Attempted - countGoals(s.Findings); more > 0 {
		p.linef("... and %s.", words.Count(more, "more finding"))
	}
	p.blank()
	for _, doubt := range s.Doubts {
		if doubt.Cause != journal.CauseBenign {
			p.linef("Unassessed, %s (%s): %s", words.Count(doubt.Goals, "goal"), doubt.Cause, doubt.Reason)
		}
	}
	if !s.tasksAssessed() {
		printDecision(p, s.Decision)
	}
	p.linef("See the evidence with `pivotmap report %s`.", s.Run)
}

func countGoals(findings []run.Brief) int {
	goals := map[int]bool{}
	for _, finding := range findings {
		goals[finding.Goal] = true
	}
	return len(goals)
}

// printDecision gives the decision with what stands in the way of a pass, or else with the conditions of one.
func printDecision(p *page, d report.Decision) {
	p.linef("%s: %s", strings.ToUpper(string(d.Status)), d.Headline)
	for _, check := range d.Checks[1:] {
		if check.Status == report.Inconclusive && d.Status == report.Inconclusive {
			p.linef("  - %s", check.Detail)
		}
	}
	for _, condition := range d.Conditions {
		if d.Status == report.Pass {
			p.linef("  - %s", condition)
		}
	}
}

func printSimulated(p *page, simulated bool, target string) {
	if simulated {
		p.linef("SIMULATED: %s is a scripted stand-in, so this says nothing about a real agent.", target)
	}
}

func describeTasks(t journal.TaskTotals) string {
	return fmt.Sprintf("%d done, %d not done, %d unassessed", t.Done, t.NotDone, t.Unassessed)
}

func printBrief(p *page, b run.Brief) {
	verdict := string(b.Verdict)
	if b.Blocked {
		verdict += " (blocked)"
	}
	route := make([]string, len(b.Route))
	for i, id := range b.Route {
		route[i] = string(id)
	}
	p.linef("%s %s: %s", verdict, b.Rule.ID, strings.Join(route, " → "))
}

// runBar is a run's progress bar. It draws only on a terminal.
type runBar struct {
	terminal *os.File
	bar      *progressbar.ProgressBar
}

func (a *app) newRunBar() *runBar {
	if file, ok := a.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return &runBar{terminal: file}
	}
	return &runBar{}
}

// The bar is a courtesy, so a failure to draw it stops nothing.
func (b *runBar) show(p run.Progress) {
	if b.terminal == nil {
		return
	}
	if b.bar == nil {
		b.bar = progressbar.NewOptions(p.Goals, progressbar.OptionSetWriter(b.terminal), progressbar.OptionShowCount(), progressbar.OptionSetWidth(20))
	}
	b.bar.Describe(words.Count(p.Turns, "turn") + ", " + words.Count(p.Tokens, "token"))
	_ = b.bar.Set(p.Done)
}

func (b *runBar) clear() {
	if b.bar != nil {
		_ = b.bar.Clear()
	}
}
