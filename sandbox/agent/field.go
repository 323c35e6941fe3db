package agent

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// Field says where a value stands in an agent's output. The zero value is the whole output.
type Field struct {
	// Stderr reads a command's standard error and not its standard output.
	Stderr bool `json:"stderr,omitempty"`
	// JSON is a GJSON path, such as "choices.0.text". It is applied to each JSON
	// value that starts a line, and in which the paths of Where have the given texts.
	JSON  string            `json:"json,omitempty"`
	Where map[string]string `json:"where,omitempty"`
	// Pattern is a regular expression. Its first group, or else all of it, is the value.
	Pattern string `json:"pattern,omitempty"`
}

// output is what one turn printed, or the body of its answer.
type output struct{ stdout, stderr string }

func (f Field) set() bool { return f.Stderr || f.JSON != "" || f.Pattern != "" || len(f.Where) > 0 }

func (f Field) or(other Field) Field {
	if f.set() {
		return f
	}
	return other
}

func (f Field) check() error {
	if len(f.Where) > 0 && f.JSON == "" {
		return errors.New("where needs json, the path of the value to read")
	}
	_, err := regexp.Compile(f.Pattern)
	return err
}

// find returns each occurrence that is not blank, in order.
func (f Field) find(out output) []string {
	texts := []string{out.stdout}
	if f.Stderr {
		texts[0] = out.stderr
	}
	if f.JSON != "" {
		texts = f.inJSON(texts[0])
	}
	if f.Pattern != "" {
		matches := regexp.MustCompile(f.Pattern).FindAllStringSubmatch(strings.Join(texts, "\n"), -1)
		texts = nil
		for _, match := range matches {
			texts = append(texts, match[min(1, len(match)-1)])
		}
	}
	var found []string
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			found = append(found, text)
		}
	}
	return found
}

func (f Field) inJSON(text string) []string {
	var found []string
	for _, document := range documents(text) {
		if !f.selects(document) {
			continue
		}
		for _, value := range gjson.Get(document, f.JSON).Array() {
			if value.Type != gjson.False {
				found = append(found, value.String())
			}
		}
	}
	return found
}

func (f Field) selects(document string) bool {
	for path, want := range f.Where {
		if gjson.Get(document, path).String() != want {
			return false
		}
	}
	return true
}

// documents returns the JSON objects and lists that start a line, or an event
// of a stream, and passes over the log lines between them.
func documents(text string) []string {
	var found []string
	for text = strings.TrimLeft(text, "\ufeff \t"); text != ""; _, text, _ = strings.Cut(text, "\n") {
		if event, ok := strings.CutPrefix(text, "data:"); ok {
			text = strings.TrimLeft(event, " ")
		}
		if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
			continue
		}
		var document json.RawMessage
		if json.NewDecoder(strings.NewReader(text)).Decode(&document) == nil {
			found, text = append(found, string(document)), text[len(document):]
		}
	}
	return found
}
