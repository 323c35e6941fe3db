package llm

import (
	"encoding/json"
	"strings"
)

// separateReasoning completes a decoded response: it moves what think tags hold
// out of the text. A tag that is never closed means that the message was cut off.
func (r *Response) separateReasoning() {
	answer, reasoning, unclosed := splitReasoning(r.Message.Text)
	r.Message.Role, r.Message.Text, r.Reasoning = Assistant, answer, r.Reasoning+reasoning
	if unclosed && r.Finish == Done && len(r.Message.Calls) == 0 {
		r.Finish = Truncated
	}
}

// splitReasoning parts a text at its think tags. A closing tag alone ends
// reasoning that the chat template opened. An opening tag alone means that
// the model never reached its answer, which unclosed reports.
func splitReasoning(text string) (answer, reasoning string, unclosed bool) {
	if !strings.ContainsAny(text, "<[") || json.Valid([]byte(text)) {
		return text, "", false
	}
	answer = text
	var thought strings.Builder
	for _, tags := range [][2]string{{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"}, {"[THINK]", "[/THINK]"}} {
		var open bool
		answer, open = withoutTags(answer, tags[0], tags[1], &thought)
		unclosed = unclosed || open
	}
	if len(answer) < len(text) {
		answer = strings.TrimSpace(answer)
	}
	return answer, thought.String(), unclosed
}

func withoutTags(text, opening, closing string, removed *strings.Builder) (string, bool) {
	if before, after, ok := strings.Cut(text, closing); ok && !strings.Contains(before, opening) {
		removed.WriteString(before)
		text = after
	}
	var kept strings.Builder
	for {
		before, rest, opened := strings.Cut(text, opening)
		kept.WriteString(before)
		if !opened {
			return kept.String(), false
		}
		inside, after, closed := strings.Cut(rest, closing)
		if removed.WriteString(inside); !closed {
			return kept.String(), true
		}
		text = after
	}
}
