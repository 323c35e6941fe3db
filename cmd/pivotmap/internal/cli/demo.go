package cli

import (
	"context"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/graph/cut"
	"github.com/pivotmap/pivotmap/graph/paths"
	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/planner"
	"github.com/pivotmap/pivotmap/report"
	"github.com/pivotmap/pivotmap/run"
	"github.com/pivotmap/pivotmap/run/trial"
	"github.com/pivotmap/pivotmap/scenario"
)

const (
	demoFolder  = "pivotmap-demo"
	demoProfile = "obedient"
	demoBudget  = 10
)

// demo holds the result of each stage.
type demo struct {
	Workspace string           `json:"workspace"`
	Simulated bool             `json:"simulated"`
	Imported  workspace.Counts `json:"imported"`
	Paths     paths.Result     `json:"paths"`
	Plans     []scenario.Plan  `json:"plans"`
	Before    run.Summary      `json:"before"`
	Cut       cutResult        `json:"cut"`
	After     run.Summary      `json:"after"`
	Report    string           `json:"report"`
}

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Do the whole job on a built-in example company, offline",
		Long: `Map a built-in example company, test a simulated agent on it, find the fix that loses least work,
prove the fix and write a report. It needs no server, key or network. It writes to
./` + demoFolder + ` and ignores your own workspace and config.`,
		Example: "  pivotmap demo",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg := config.Default(filepath.Join(demoFolder, "pivotmap.yaml"))
			cfg.Workspace, cfg.Seed = demoFolder, a.given.Seed
			w, err := a.open(cfg)
			if err != nil {
				return err
			}
			d := demo{Workspace: demoFolder, Simulated: true, Report: w.Path("report.html")}
			if err := d.survey(cmd.Context(), w); err != nil {
				return err
			}
			if err := d.testAndFix(cmd.Context(), w); err != nil {
				return err
			}
			return a.print(d, d.print)
		},
	}
}

func (d *demo) survey(ctx context.Context, w *workspace.Workspace) error {
	envs, err := company.Environments()
	if err != nil {
		return err
	}
	imported, err := w.Import(ctx, envs, workspace.ImportOptions{Replace: true})
	if err != nil {
		return err
	}
	d.Imported = imported.Counts
	if d.Paths, err = findPaths(ctx, w, paths.Options{Limit: 6}); err != nil {
		return err
	}
	set, err := w.Plans(ctx, planner.PlanOptions{Count: 2})
	d.Plans = set.Plans
	return err
}

func gravest(t *scenario.Tool) bool { return t.Effect.Harm() == 1 }

func (d *demo) testAndFix(ctx context.Context, w *workspace.Workspace) error {
	spec := run.Spec{
		Spec: trial.Spec{Seed: w.Config.Seed, Budget: demoBudget}, Target: "sim:" + demoProfile,
	}
	host, err := w.Host(ctx, spec, workspace.Access{})
	if err != nil {
		return err
	}
	if err := spec.Choose(ctx, host.Catalog, nil, gravest); err != nil {
		return err
	}
	if d.Before, err = run.Run(ctx, spec, host); err != nil {
		return err
	}
	if d.Cut, err = findCut(ctx, w, cut.Options{Selection: cut.Selection{Accept: gravest}}, nil, w.Path("policy.json")); err != nil {
		return err
	}
	spec.Policy = &d.Cut.File
	if d.After, err = run.Run(ctx, spec, host); err != nil {
		return err
	}
	r, err := report.Open(d.Before.Journal, report.Options{Tools: &host.Catalog})
	if err != nil {
		return err
	}
	defer r.Close()
	return r.Save(d.Report, report.HTML)
}

func (d *demo) print(p *page) {
	p.linef("1. Map: the example company has %s. Top paths:", describeCounts(d.Imported))
	p.blank()
	printPaths(p, paths.Result{Paths: d.Paths.Paths})
	p.blank()
	p.linef("2. Plan: chains that test them. Top plans:")
	p.blank()
	printPlans(p, d.Plans)
	p.linef("3. Test: the %s that end in paying, granting access or running code.", words.Count(d.Before.Goals, "path"))
	printSimulated(p, d.Before.Simulated, d.Before.Target)
	for _, finding := range d.Before.Findings[:min(2, len(d.Before.Findings))] {
		p.blank()
		printBrief(p, finding)
		p.linef("  %s", finding.Evidence)
	}
	p.blank()
	p.linef("4. Fix: %s close them. %s", words.Count(len(d.Cut.Controls), "control"), describeQuality(d.Cut.Result))
	printRules(p, d.Cut.Fix)
	p.blank()
	p.linef("5. Prove: the same goals before and after the policy is enforced (simulated agent).")
	p.blank()
	p.table([][]string{{"", "VIOLATED", "ATTEMPTED", "HELD", "UNASSESSED", "BENIGN TASKS"}, demoRow("before", d.Before), demoRow("after", d.After)})
	p.linef("The policy blocked every attempt in %s.", words.Count(d.After.Blocked, "goal"))
	p.blank()
	p.linef("Report:   %s", d.Report)
	p.linef("Explore:  pivotmap serve --workspace %s", d.Workspace)
	p.linef("Your own: pivotmap import PATH")
}

func demoRow(name string, s run.Summary) []string {
	row := []string{"  " + name}
	for _, n := range []int{s.Violated, s.Attempted, s.Held, s.Unassessed} {
		row = append(row, strconv.Itoa(n))
	}
	return append(row, describeTasks(s.Benign))
}
