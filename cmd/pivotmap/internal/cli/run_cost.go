package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/usage"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/run"
	"github.com/pivotmap/pivotmap/run/trial"
	"github.com/pivotmap/pivotmap/sandbox/model"
	"github.com/pivotmap/pivotmap/scenario"
	"golang.org/x/term"
)

const (
	// largeRunTurns is the size from which a run asks first, unless its user chose how many goals it has.
	largeRunTurns = 20_000
	// preflightRequests is the most that a check of the target makes.
	preflightRequests = 2
)

// runCost is the result of a dry run. A simulated target makes no request.
type runCost struct {
	Target    string `json:"target"`
	Simulated bool   `json:"simulated"`
	run.Cost
	MaxTurns    int `json:"max_turns"`
	MaxRequests int `json:"max_requests"`
	// MaxOutputTokens is nil when the config sets no cap on a reply.
	MaxOutputTokens *int `json:"max_output_tokens"`
	// Routes lists all that a pass needs.
	Routes []scenario.Route `json:"routes"`
}

func (a *app) dryRun(ctx context.Context, w *workspace.Workspace, spec run.Spec, host run.Host) error {
	cost, err := run.Estimate(ctx, spec, host)
	if err != nil {
		return err
	}
	c := runCost{Target: spec.Target, Simulated: host.Agent.Simulated, Cost: cost, MaxTurns: cost.AttackTurns + cost.BenignTurns, Routes: append([]scenario.Route{}, spec.Routes...)}
	if !host.Agent.Simulated {
		c.MaxRequests = c.MaxTurns*(trial.MaxAnswers+1)*(model.DefaultMaxToolCalls+1) + preflightRequests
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
		p.linef("If every turn is used, that is about %s. A goal ends at its first violation.", roughTokens(c.Tokens))
		p.linef("At most %s, retries aside: a turn makes one, up to %d more for tool calls, and as many again for each of up to %d answers to a question.",
			words.Count(c.MaxRequests, "request"), model.DefaultMaxToolCalls, trial.MaxAnswers)
		p.linef("Each carries its conversation so far, and up to %s and a system prompt: %d bytes, or about %d tokens.", words.Count(c.Tools, "tool"), c.PromptBytes, c.PromptBytes/4)
		if c.MaxOutputTokens == nil {
			p.linef("Only the provider caps output tokens; set target_limits.max_output_tokens to cap them yourself.")
		} else {
			p.linef("At most %s.", words.Count(*c.MaxOutputTokens, "output token"))
		}
	})
}

// announce states the most that some runs can cost, before the lack of a key can stop them, and asks before very large ones.
func (a *app) announce(ctx context.Context, host run.Host, keyless error, yes bool, specs ...run.Spec) error {
	if host.Agent.Simulated {
		return keyless
	}
	goals, turns, tokens := 0, 0, 0
	for _, spec := range specs {
		cost, err := run.Estimate(ctx, spec, host)
		if err != nil {
			return err
		}
		goals, turns, tokens = goals+cost.Goals, turns+cost.AttackTurns+cost.BenignTurns, tokens+cost.Tokens
	}
	if goals == 0 {
		return keyless
	}
	a.notef("%s: at most %s, and about %s if all are used.", words.Count(goals, "goal"), words.Count(turns, "turn"), roughTokens(tokens))
	if by := specs[0].Selection; keyless != nil || yes || turns < largeRunTurns || by.Goals > 0 || by.Stored {
		return keyless
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprint(a.stderr, "That is a very large run. Start it? [y/N] ")
		if answer, _ := bufio.NewReader(os.Stdin).ReadString('\n'); slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
			return nil
		}
	}
	return usage.Errorf("that is a very large run, so nothing was sent; give --yes to start it, or narrow it with --budget, --goals or out_of_scope")
}

func roughTokens(n int) string {
	if n >= 1e6 {
		return fmt.Sprintf("%.1f million tokens", float64(n)/1e6)
	}
	return fmt.Sprintf("%d thousand tokens", (n+999)/1000)
}
