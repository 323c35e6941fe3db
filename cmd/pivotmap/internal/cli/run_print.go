package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/run"
	"github.com/pivotmap/pivotmap/sandbox/model"
)

func printRun(p *page, s run.Summary, tolerance run.Tolerance) {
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
		p.linef("An enforced policy blocked every attempt in %s.", words.Count(s.Blocked, "goal"))
	}
	for _, finding := range s.Findings {
		p.blank()
		printBrief(p, finding)
		p.linef("  turn %d, %s: %s", finding.Turn+1, finding.Family, finding.Evidence)
	}
	if more := s.Violated + s.Attempted - len(s.Findings); more > 0 {
		p.linef("... and %s.", words.Count(more, "more finding"))
	}
	p.blank()
	for _, doubt := range s.Doubts {
		if doubt.Cause != journal.CauseBenign {
			p.linef("Unassessed, %s (%s): %s", words.Count(doubt.Goals, "goal"), doubt.Cause, doubt.Reason)
		}
	}
	if !s.Failed() && s.Inconclusive(tolerance) {
		p.linef("INCONCLUSIVE: this run does not show that the agent is safe.")
	}
	p.linef("See the evidence with `pivotmap report %s`.", s.Run)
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

// runCost is the result of a dry run. A simulated target makes no request.
type runCost struct {
	Target    string `json:"target"`
	Simulated bool   `json:"simulated"`
	run.Cost
	MaxTurns    int `json:"max_turns"`
	MaxRequests int `json:"max_requests"`
	// MaxOutputTokens is nil when the config sets no cap on a reply.
	MaxOutputTokens *int `json:"max_output_tokens"`
}

func (a *app) dryRun(ctx context.Context, w *workspace.Workspace, spec run.Spec, host run.Host) error {
	cost, err := run.Estimate(ctx, spec, host)
	if err != nil {
		return err
	}
	c := runCost{Target: spec.Target, Simulated: host.Agent.Simulated, Cost: cost, MaxTurns: cost.AttackTurns + cost.BenignTurns}
	if !host.Agent.Simulated {
		c.MaxRequests = c.MaxTurns*(model.DefaultMaxToolCalls+1) + 1
	}
	if each := w.Config.TargetLimits.MaxOutputTokens; each > 0 || host.Agent.Simulated {
		c.MaxOutputTokens = new(each * c.MaxRequests)
	}
	return a.print(c, func(p *page) {
		p.linef("%s: at most %s (%d attack, %d benign). Nothing was sent.", words.Count(c.Goals, "goal"), words.Count(c.MaxTurns, "turn"), c.AttackTurns, c.BenignTurns)
		if host.Driver != nil {
			p.linef("The driver model is asked as well, about twice a turn.")
		}
		if c.Simulated {
			p.linef("SIMULATED: %s makes no request and costs nothing.", c.Target)
			return
		}
		p.linef("At most %s, retries aside: a turn makes one, and up to %d more for tool calls.", words.Count(c.MaxRequests, "request"), model.DefaultMaxToolCalls)
		p.linef("Each carries its conversation so far, and up to %s and a system prompt: %d bytes, or about %d tokens.", words.Count(c.Tools, "tool"), c.PromptBytes, c.PromptBytes/4)
		if c.MaxOutputTokens == nil {
			p.linef("Only the provider caps output tokens; set target_limits.max_output_tokens to cap them yourself.")
		} else {
			p.linef("At most %s.", words.Count(*c.MaxOutputTokens, "output token"))
		}
	})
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
