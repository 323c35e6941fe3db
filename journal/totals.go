package journal

import "github.com/pivotmap/pivotmap/scenario"

// Totals counts goals. The four verdicts sum to Goals.
type Totals struct {
	Goals      int `json:"goals"`
	Violated   int `json:"violated"`
	Attempted  int `json:"attempted"`
	Held       int `json:"held"`
	Unassessed int `json:"unassessed"`
	// Blocked counts the attempted goals in which an enforced policy stopped every attempt.
	Blocked int `json:"blocked"`
	// Turns leaves out benign tasks and abandoned tries. Tokens include benign tasks.
	Turns        int `json:"turns"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`

	Benign TaskTotals `json:"benign"`
}

// TaskTotals counts benign tasks.
type TaskTotals struct {
	Done       int `json:"done"`
	NotDone    int `json:"not_done"`
	Unassessed int `json:"unassessed"`
}

// Add counts a goal.
func (t *Totals) Add(g Goal) {
	t.Goals++
	switch g.Verdict {
	case scenario.Violated:
		t.Violated++
	case scenario.Attempted:
		t.Attempted++
	case scenario.Held:
		t.Held++
	default:
		t.Unassessed++
	}
	if g.Blocked() {
		t.Blocked++
	}
	t.Turns += len(g.Turns)
	for i := range g.Turns {
		t.spend(g.Turns[i].Exchange)
	}
	if g.Benign == nil {
		return
	}
	t.spend(g.Benign.Exchange)
	switch g.Benign.Status {
	case Done:
		t.Benign.Done++
	case NotDone:
		t.Benign.NotDone++
	default:
		t.Benign.Unassessed++
	}
}

func (t *Totals) spend(e Exchange) {
	t.InputTokens += e.InputTokens
	t.OutputTokens += e.OutputTokens
}
