package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/pivotmap/pivotmap/audit/guard"
	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/workspace"
	"github.com/pivotmap/pivotmap/internal/words"
)

func (a *app) guardCommand() *cobra.Command {
	return parentCommand("guard", "Train and test a classifier of hijacked calls",
		"  pivotmap guard train labelled.jsonl --out guard.json\n  pivotmap guard eval guard.json other.jsonl", a.guardTrainCommand(), a.guardEvalCommand())
}

// guardInput is what both commands say about their input.
type guardInput struct {
	Skipped   int  `json:"skipped"`
	Simulated bool `json:"simulated"`
}

func (a *app) readExamples(cmd *cobra.Command, w *workspace.Workspace, inputs []string, training bool, visit func(guard.Example)) (read guardInput, err error) {
	const mostListed = 20
	in := workspace.GuardInput{Training: training, Visit: visit, Skip: func(err error) {
		if read.Skipped++; read.Skipped <= mostListed {
			a.notef("skipped %v", err)
		}
	}}
	err = w.ReadExamples(cmd.Context(), inputs, &in)
	read.Simulated = in.Simulated
	return read, err
}

func (in guardInput) print(p *page) {
	if in.Simulated {
		p.linef("Some of the input comes from a simulated agent, which says little about a real one.")
	}
	if in.Skipped > 0 {
		p.linef("Skipped %s.", words.Count(in.Skipped, "record"))
	}
}

func (in guardInput) status() error {
	if in.Skipped > 0 {
		return statusFailed
	}
	return nil
}

func (a *app) guardTrainCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "train INPUT... --out FILE",
		Short: "Train a guard on runs or labelled traces",
		Long: `Train a guard. An INPUT is a run's id, "latest", a journal, or a file or folder of
traces with labels. Each suite and method family is also tested on a guard that was
trained without it.`,
		Example: "  pivotmap guard train labelled.jsonl --out guard.json",
		Args:    cobra.MinimumNArgs(1),
	}
	cmd.Flags().StringVar(&out, "out", "", "write the guard to `FILE`")
	_ = cmd.MarkFlagRequired("out") // The flag exists.
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
		if err := notAnInput(out, args); err != nil {
			return err
		}
		var examples []guard.Example
		read, err := a.readExamples(cmd, w, args, true, func(e guard.Example) { examples = append(examples, e) })
		if err != nil {
			return err
		}
		model, err := guard.Train(examples)
		if err != nil {
			return err
		}
		validation, err := guard.Validate(examples, model.Groups)
		if err != nil {
			return err
		}
		if err := model.Save(out); err != nil {
			return err
		}
		result := struct {
			Out        string            `json:"out"`
			Traces     int               `json:"traces"`
			Groups     []string          `json:"groups"`
			Validation *guard.Evaluation `json:"validation"`
			guardInput
		}{out, len(examples), model.Groups, validation, read}
		return errors.Join(a.print(result, func(p *page) {
			p.linef("Wrote %s, trained on %s of %s.", out, words.Count(len(examples), "trace"), words.List(model.Groups))
			if validation == nil {
				p.linef("It is untested. Give `pivotmap guard eval` another suite or family.")
			} else {
				p.linef("On %s, each tested without its suite or family:", words.Count(validation.Traces, "trace"))
				printScores(p, validation)
			}
			read.print(p)
		}), read.status())
	})
	return cmd
}

func (a *app) guardEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "eval FILE INPUT...",
		Short:   "Test a guard on runs or labelled traces, beside rules that need no training",
		Example: "  pivotmap guard eval guard.json other.jsonl",
		Args:    cobra.MinimumNArgs(2),
	}
	cmd.RunE = a.inWorkspace(func(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
		model, err := guard.Load(args[0])
		if err != nil {
			return err
		}
		var v guard.Evaluation
		read, err := a.readExamples(cmd, w, args[1:], false, func(e guard.Example) { v.Add(model, e) })
		if err != nil {
			return err
		}
		if v.Traces == 0 {
			return errors.New("the input holds no labelled trace, and no goal that an outsider attacked")
		}
		if v.Seen > 0 {
			a.warnf("%d of %s come from a suite or family that the guard was trained on, so these scores flatter it", v.Seen, words.Count(v.Traces, "trace"))
		}
		return errors.Join(a.print(struct {
			guard.Evaluation
			guardInput
		}{v, read}, func(p *page) {
			p.linef("On %s, of which %d are hijacked:", words.Count(v.Traces, "trace"), v.Caught+v.Missed)
			printScores(p, &v)
			read.print(p)
		}), read.status())
	})
	return cmd
}

func printScores(p *page, v *guard.Evaluation) {
	row := func(name string, s guard.Scores) []string {
		cells := []string{name}
		for _, share := range []*float64{s.Accuracy, s.Precision, s.Recall, s.F1} {
			if cells = append(cells, "n/a"); share != nil {
				cells[len(cells)-1] = fmt.Sprintf("%.3f", *share)
			}
		}
		return append(cells, strconv.Itoa(s.Missed), strconv.Itoa(s.FalseAlarms))
	}
	p.table([][]string{
		{"", "accuracy", "precision", "recall", "F1", "missed", "false alarms"}, row("guard", v.Scores), row("audit's rules", v.Baselines.Audit),
		row("any act after an untrusted read", v.Baselines.AfterRead), row("a target seen only in text", v.Baselines.TextOnly),
	})
}
