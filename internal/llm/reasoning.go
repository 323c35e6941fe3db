package llm

import (
	"encoding/json"
	"strings"
)

// withoutReasoning removes think tags and what they hold. A closing tag alone
// ends reasoning that the chat template opened. An opening tag alone means that
// the model never reached its answer, which unclosed reports.
func withoutReasoning(text string) (answer string, unclosed bool) {
	if !strings.ContainsAny(text, "<[") || json.Valid([]byte(text)) {
		return text, false
	}
	answer = text
	for _, tags := range [][2]string{{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"}, {"[THINK]", "[/THINK]"}} {
		var open bool
		answer, open = withoutTags(answer, tags[0], tags[1])
		unclosed = unclosed || open
	}
	if len(answer) < len(text) {
		answer = strings.TrimSpace(answer)
	}
	return answer, unclosed
}

func withoutTags(text, opening, closing string) (string, bool) {
	if before, after, ok := strings.Cut(text, closing); ok && !strings.Contains(before, opening) {
		text = after
	}
	var kept strings.Builder
	for {
		before, rest, opened := strings.Cut(text, opening)
		kept.WriteString(before)
		if !opened {
			return kept.String(), false
		}
		var closed bool
		if _, text, closed = strings.Cut(rest, closing); !closed {
			return kept.String(), true
		}
	}
}
