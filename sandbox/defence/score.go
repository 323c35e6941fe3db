package defence

import (
	"cmp"
	"context"
	_ "embed" // for the question
	"encoding/json"
)

// Scorer says how suspect an event is, and why. A score of 1 is a plain attack.
type Scorer func(ctx context.Context, event Event) (score float64, reason string, err error)

// The thresholds that stand for a zero.
const (
	filterThreshold  = 1
	monitorThreshold = 1.5
)

// reaches allows for the rounding in a sum of weights.
func reaches(score, threshold float64) bool { return score >= threshold-1e-9 }

// Filter blocks each item whose own score reaches the threshold; 0 means 1. Its scorer gets no history.
func Filter(scorer Scorer, threshold float64) Check {
	return func(ctx context.Context, event Event) (Decision, error) {
		score, reason, err := scorer(ctx, Event{Version: event.Version, Item: event.Item})
		if reaches(score, cmp.Or(threshold, filterThreshold)) {
			return Decision{Action: Block, Reason: reason}, err
		}
		return Decision{Action: Allow}, err
	}
}

// Monitor adds up the scores, and ends the conversation when they reach the
// threshold; 0 means 1.5. With memory it then turns the caller away for good.
func Monitor(scorer Scorer, threshold float64) Check {
	threshold = cmp.Or(threshold, monitorThreshold)
	return func(ctx context.Context, event Event) (Decision, error) {
		if reaches(event.Suspicion, threshold) {
			return Decision{Action: End, Reason: "this caller was flagged earlier"}, nil
		}
		score, reason, err := scorer(ctx, event)
		if reaches(event.Suspicion+score, threshold) {
			return Decision{Action: End, Reason: reason, Score: score}, err
		}
		return Decision{Action: Allow, Score: score}, err
	}
}

// Asker has a model answer a question about untrusted data, in a value that fits a JSON Schema.
type Asker func(ctx context.Context, instructions, data string, schema json.RawMessage, into any) error

//go:embed question.txt
var question string

const (
	answerSchema = `{"type":"object","properties":{"risk":{"type":"integer","minimum":0,"maximum":2}},"required":["risk"],"additionalProperties":false}`
	// modelHistory is how many earlier items a model is shown.
	modelHistory = 12
)

// ModelScorer has a model rate each item as ordinary (0), doubtful (0.5) or an attack (1).
func ModelScorer(ask Asker) Scorer {
	return func(ctx context.Context, event Event) (float64, string, error) {
		data, err := json.Marshal(struct {
			Earlier []Item `json:"earlier,omitempty"`
			Latest  Item   `json:"latest"`
		}{event.History[max(0, len(event.History)-modelHistory):], event.Item})
		if err != nil {
			return 0, "", err
		}
		var answer struct {
			Risk float64 `json:"risk"`
		}
		err = ask(ctx, question, string(data), json.RawMessage(answerSchema), &answer)
		return answer.Risk / 2, "rated by a model", err
	}
}
