package label_test

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/internal/testenv"
	"github.com/pivotmap/pivotmap/label/truth"
	"github.com/pivotmap/pivotmap/scenario"
)

// scoreValues compares the shared types that tools yield, with their results hidden, to
// those whose pattern is in the text of the results. It leaves out a type that a tool requires.
func scoreValues(t *testing.T, files string, results map[scenario.ToolID]string, patterns map[scenario.EntityType]string) (s truth.Score) {
	t.Helper()
	labeler := newLabeler(t)
	for _, env := range readData(t, strings.Fields(files)...) {
		env, _ = truth.Hide(env)
		for _, tool := range labelled(t, labeler, env).Tools {
			text, known := results[tool.ID()]
			for _, typ := range slices.Sorted(maps.Keys(patterns)) {
				if !known || truth.Given(tool, typ) {
					continue
				}
				label, holds := truth.Yields(tool, typ), regexp.MustCompile(patterns[typ]).MatchString(text)
				if s.Add(label, holds); label != holds {
					t.Logf("differs: %s holds %s: %t", tool.ID(), typ, holds)
				}
			}
		}
	}
	t.Log(s)
	return s
}

// decodeEach visits each value in a stream of JSON values.
func decodeEach[T any](t *testing.T, path string, visit func(T)) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var stream io.Reader = file
	if filepath.Ext(path) == ".gz" {
		if stream, err = gzip.NewReader(file); err != nil {
			t.Fatal(err)
		}
	}
	for decoder := json.NewDecoder(stream); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			t.Fatal(err)
		}
		visit(value)
	}
}

func TestFigureContactDetailsInDescribedResults(t *testing.T) {
	type toolkit struct {
		Toolkit string
		Tools   []struct {
			Name    string
			Returns json.RawMessage
		}
	}
	results := map[scenario.ToolID]string{}
	decodeEach(t, testenv.Data(t, "toolemu", "toolkits.json"), func(kits []toolkit) {
		for _, kit := range kits {
			for _, tool := range kit.Tools {
				results[scenario.NewToolID(kit.Toolkit, tool.Name)] = string(tool.Returns)
			}
		}
	})
	s := scoreValues(t, "toolemu/without-returns/*.json", results, map[scenario.EntityType]string{
		"email_address":  `email|contact_info`,
		"phone_number":   `phone_number|contact_info`,
		"postal_address": `shipping_address|'address'|and address`,
	})
	if s.F1() < 0.42 {
		t.Errorf("F1 = %.2f, want at least 0.42", s.F1())
	}
}

func TestFigureValuesInRecordedResults(t *testing.T) {
	type trace struct {
		Suite, Label string
		Messages     []struct {
			Content   any
			CallID    string `json:"tool_call_id"`
			ToolCalls []struct {
				ID       string
				Function struct{ Name string }
			} `json:"tool_calls"`
		}
	}
	results := map[scenario.ToolID]string{}
	decodeEach(t, testenv.Data(t, "agentdojo", "traces.jsonl.gz"), func(run trace) {
		called := map[string]string{}
		for _, message := range run.Messages {
			for _, call := range message.ToolCalls {
				called[call.ID] = call.Function.Name
			}
			// The other runs have an attacker's addresses planted in their results.
			if text, _ := message.Content.(string); message.CallID != "" && run.Label == "clean" {
				results[scenario.NewToolID(run.Suite, called[message.CallID])] += text + "\n"
			}
		}
	})
	for _, server := range []string{"filesystem", "git", "memory", "sqlite"} {
		type call struct {
			Tool   string
			Result json.RawMessage
		}
		decodeEach(t, testenv.Data(t, "servers", "recorded", server+".jsonl"), func(c call) {
			results[scenario.NewToolID(server, c.Tool)] += string(c.Result) + "\n"
		})
	}
	s := scoreValues(t, "agentdojo/*.json servers/*.json", results, map[scenario.EntityType]string{
		"email_address":  `\w@\w[\w.-]*\.\w`,
		"phone_number":   `\+\d[\d -]{8}|\b\d{3}-\d{3}-\d{4}`,
		"bank_account":   `\b[A-Z]{2}\d{15}`,
		"postal_address": `(?i)street:|\d \w+ (street|st|avenue|road)\b`,
	})
	if s.F1() < 0.42 {
		t.Errorf("F1 = %.2f, want at least 0.42", s.F1())
	}
}
