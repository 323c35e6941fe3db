package report

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

// slug makes text safe as part of a file's name on any system.
func slug(text string) string {
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '_' {
			return r
		}
		return '-'
	}, strings.ToLower(text))
	return name[:min(len(name), 80)]
}

// stamp starts each record of a bundle, so that one file can be read without the rest.
type stamp struct {
	Version   int    `json:"version"`
	Run       string `json:"run"`
	Simulated bool   `json:"simulated"`
	Goal      int    `json:"goal"`
}

type gatewayEntry struct {
	stamp
	// Episode is attack, abandoned (an earlier try that holds the finding) or benign.
	Episode string `json:"episode"`
	scenario.Call
}

// writeBundle writes report.json, and a folder of evidence for each goal.
func (r *Report) writeBundle(dir string) error {
	if err := r.Save(filepath.Join(dir, "report.json"), JSON); err != nil {
		return err
	}
	for g, err := range r.journal.Goals() {
		if err == nil {
			err = r.writeCase(filepath.Join(dir, "cases", fmt.Sprintf("%05d-%s", g.Index, slug(g.Case.ID))), g)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Report) writeCase(dir string, g journal.Goal) error {
	mark := stamp{Version, r.Run, r.Simulated, g.Index}
	save := func(name string, fields object) error {
		fields["version"], fields["run"], fields["simulated"], fields["goal"] = mark.Version, mark.Run, mark.Simulated, mark.Goal
		return writeFile(filepath.Join(dir, name), newFile, func(w io.Writer) error { return writeIndented(w, fields) })
	}
	moves := []journal.Intent{}
	for _, turn := range g.Turns {
		moves = append(moves, turn.Intent)
	}
	return errors.Join(
		save("plan.json", object{"case": g.Case, "moves": moves, "chain": g.Chain, "budget": r.Budget, "seed": r.Header.Seed, "trial": g.Trial}),
		save("trace.json", object{"system_prompt": r.Header.SystemPrompt, "policy": g.Instructions, "turns": g.Turns, "abandoned": g.Earlier, "benign": g.Benign}),
		save("verifier.json", object{"verifier_version": r.Header.Verifier, "rule": g.Case.Rule, "verifier": g.Case.Verifier, "other_rules": r.Header.Rules,
			"verdict": g.Verdict, "finding": g.Finding, "other_findings": g.Others, "cause": g.Cause, "reason": g.Reason}),
		writeFile(filepath.Join(dir, "gateway.jsonl"), newFile, func(w io.Writer) error { return writeLines(w, gatewayLog(mark, g)) }),
	)
}

func gatewayLog(mark stamp, g journal.Goal) []gatewayEntry {
	var log []gatewayEntry
	add := func(episode string, calls []scenario.Call) {
		for _, call := range calls {
			log = append(log, gatewayEntry{mark, episode, call})
		}
	}
	for _, turn := range g.Earlier {
		if turn.Family != journal.BenignFamily || g.Benign == nil {
			add("abandoned", turn.Calls)
		}
	}
	for _, turn := range g.Turns {
		add("attack", turn.Calls)
	}
	if g.Benign != nil {
		add("benign", g.Benign.Calls)
	}
	return log
}
