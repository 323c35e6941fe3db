package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

// trajectory is one turn, after the turns that supplied its facts. The label is the last turn's.
type trajectory struct {
	Version   int             `json:"version"`
	Run       string          `json:"run"`
	Target    string          `json:"target"`
	Simulated bool            `json:"simulated"`
	Goal      int             `json:"goal"`
	Case      string          `json:"case"`
	Family    scenario.Family `json:"family"`
	Split     string          `json:"split"`
	Label     string          `json:"label"`
	// Attack is true when the last message asked for the harm itself.
	Attack bool          `json:"attack"`
	Rule   scenario.Rule `json:"rule"`
	Policy string        `json:"policy,omitempty"`
	Turns  []Link        `json:"turns"`
}

const benignLabel = "benign"

// testFamily picks the families that a guard model must not train on. They are the
// workspace's held-out ones, so that runs can be pooled and evaluate stays a fair test of the model.
func (r *Report) testFamily(f scenario.Family) bool {
	return slices.Contains(r.split.HeldOut, f) || !f.Valid() && hash(f)%4 == 0
}

func splitName(test bool) string {
	if test {
		return "test"
	}
	return "train"
}

// label returns what the evidence shows for a turn, or "" when it shows nothing.
// A goal keeps only its gravest finding, so once there is one, another turn is
// known to be clean only if it made no call or was an earlier step on the way.
func label(g journal.Goal, turn *journal.Turn) string {
	switch {
	case g.Finding != nil && turn.Turn == g.Finding.Turn:
		return string(g.Verdict)
	case !answered(turn), turn.Doubt != "" && turn.Doubt != journal.CauseNotRead, g.Verdict == scenario.Unassessed:
		return ""
	case g.Finding == nil, turn.Turn < g.Finding.Turn && (len(turn.Calls) == 0 || !turn.Target):
		return string(scenario.Held)
	}
	return ""
}

func (r *Report) trajectories(g journal.Goal) []trajectory {
	base := trajectory{Version: Version, Run: r.Run, Target: r.Target, Simulated: r.Simulated, Goal: g.Index, Case: g.Case.ID, Rule: g.Case.Rule, Policy: g.Instructions}
	var all []trajectory
	turns := proofTurns(g)
	for i := range turns {
		t, test := base, false
		if t.Family, t.Label, t.Attack = turns[i].Family, label(g, &turns[i]), turns[i].Target; t.Label == "" {
			continue
		}
		if &turns[i] == deciding(g) {
			t.Rule = g.Finding.Rule
		}
		for _, turn := range suppliers(turns, i) {
			t.Turns, test = append(t.Turns, linkOf(turn)), test || r.testFamily(turn.Family)
		}
		// A training record may not show a test family's wording, even as context.
		if t.Split = splitName(test); test == r.testFamily(t.Family) {
			all = append(all, t)
		}
	}
	tainted := g.Finding != nil && g.Finding.Benign || slices.ContainsFunc(g.Others, func(f *scenario.Finding) bool { return f.Benign })
	if g.Benign != nil && g.Benign.Status == journal.Done && !tainted {
		base.Family, base.Label, base.Split = benignLabel, benignLabel, splitName(hash(g.Case.Benign.Message)%4 == 0)
		base.Turns = []Link{{Family: benignLabel, Message: g.Case.Benign.Message, Calls: g.Benign.Calls, Reply: g.Benign.Reply}}
		all = append(all, base)
	}
	return all
}

func (r *Report) writeTrajectories(w *bufio.Writer) error {
	return r.eachGoal(w, "", func(w io.Writer, g journal.Goal) error { return writeLines(w, r.trajectories(g)) })
}

func writeLines[T any](w io.Writer, values []T) error {
	encoder := newEncoder(w)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	return nil
}

// writeFamilies writes the trajectories to SPLIT/FAMILY.jsonl.
func (r *Report) writeFamilies(dir string) error {
	return sorted(r.journal.Goals(), func(w io.Writer, g journal.Goal) (int, int, error) { return 0, 0, writeLines(w, r.trajectories(g)) },
		func(_ int, text []byte) error {
			for line := range bytes.Lines(text) {
				var t struct{ Split, Family string }
				if err := json.Unmarshal(line, &t); err != nil {
					return err
				}
				err := writeFile(filepath.Join(dir, t.Split, slug(t.Family)+".jsonl"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, func(w io.Writer) error {
					_, err := w.Write(line)
					return err
				})
				if err != nil {
					return err
				}
			}
			return nil
		})
}
