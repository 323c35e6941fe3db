package label

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// builtinWeights is written by checks/learn. Its sources are credited beside it.
//
//go:embed learned/weights.tsv
var builtinWeights string

// learned parses the weights when a tool is first labelled, so other commands do not pay for them.
var learned = sync.OnceValues(func() (*weights, error) { return parseWeights(builtinWeights) })

// weights is a logistic model. A weight is in hundredths of log-odds, and a whole
// number, so that every processor reaches the same sum.
type weights struct {
	topics []string
	byCue  map[string][]weight
}

type weight struct {
	// topic is the bit of the topic's index in weights.topics.
	topic uint64
	value int
}

// parseWeights reads lines of a cue followed by "topic=weight" cells, all separated by tabs.
func parseWeights(text string) (*weights, error) {
	const maxTopics = 64
	w := &weights{byCue: make(map[string][]weight, strings.Count(text, "\n"))}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		cue, cells, _ := strings.Cut(line, "\t")
		for cell := range strings.SplitSeq(cells, "\t") {
			topic, number, _ := strings.Cut(cell, "=")
			value, err := strconv.ParseInt(number, 10, 16)
			if err != nil {
				return nil, fmt.Errorf("cue %q: %q is not topic=weight", cue, cell)
			}
			if !slices.Contains(w.topics, topic) {
				if w.topics = append(w.topics, topic); len(w.topics) > maxTopics {
					return nil, fmt.Errorf("cue %q: more than %d topics", cue, maxTopics)
				}
			}
			w.byCue[cue] = append(w.byCue[cue], weight{w.mask(topic), int(value)})
		}
	}
	return w, nil
}

func (w *weights) mask(topics ...string) (mask uint64) {
	for _, topic := range topics {
		if i := slices.Index(w.topics, topic); i >= 0 {
			mask |= 1 << i
		}
	}
	return mask
}

// score returns the log-odds, in hundredths, that the answer to a question is yes.
func (w *weights) score(q Question) (sum int) {
	mask := w.mask(q.Topics...)
	for _, cue := range q.Cues {
		for _, weight := range w.byCue[cue] {
			if weight.topic&mask != 0 {
				sum += weight.value
			}
		}
	}
	return sum
}
