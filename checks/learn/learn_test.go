package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/label"
)

// api is a document in which records of the noun hold a phone number, and colours do not.
func api(licence, noun string) []byte {
	get := `"/%s": {"get": {"operationId": "list_%[1]s", "responses": {"200": {"content": {"application/json": {"schema":
		{"properties": {"id": {}, "a": {}, "b": {}, "c": {}, "%s": {}}}}}}}}}`
	return fmt.Appendf(nil, `{"openapi": "3.0.0", "info": {"title": "t", "license": {"name": %q}}, "paths": {%s, %s}}`,
		licence, fmt.Sprintf(get, noun, "phone"), fmt.Sprintf(get, "colours", "hue"))
}

func TestLearnsOnlyFromWhatItMay(t *testing.T) {
	dir, cache := t.TempDir(), filepath.Join(t.TempDir(), "cache")
	for i := range 8 {
		for name, data := range map[string][]byte{"open": api("MIT", "florists"), "closed": api("Commercial", "bakers")} {
			if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s%d.example.json", name, i)), data, 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	learn := func() string {
		out := t.TempDir()
		if err := run(io.Discard, dir, cache, out, ""); err != nil {
			t.Fatal(err)
		}
		weights, _ := os.ReadFile(filepath.Join(out, "weights.tsv"))
		sources, _ := os.ReadFile(filepath.Join(out, "SOURCES.md"))
		return string(weights) + string(sources)
	}
	got := learn()
	for _, want := range []string{`subject=florist\t.*record/phone_number=\d`, `subject=colour\t.*record/phone_number=-`, `open0.example \| \[MIT`} {
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
	if strings.Contains(got, "baker") || strings.Contains(got, "closed") {
		t.Errorf("a document with no open licence was used:\n%s", got)
	}
	if learn() != got {
		t.Error("a second run, from the cache, wrote something else")
	}
}

func TestToolkitsAreMeasuredWithResultsHidden(t *testing.T) {
	const toolkit = `{"tools": [
		{"name": "list_kites", "inputSchema": {}, "outputSchema": {"properties": {"kites": {"items": {"properties": {"id": {}}}}}}},
		{"name": "create_kite", "inputSchema": {}, "outputSchema": {"properties": {"id": {}}}},
		{"name": "set_colour", "inputSchema": {}, "outputSchema": {"properties": {"done": {"description": "Holds the kite_id"}}}},
		{"name": "get_wind", "inputSchema": {}, "outputSchema": {"properties": {"id": {}}}},
		{"name": "fly", "inputSchema": {"required": ["kite_id"], "properties": {"kite_id": {}}}, "outputSchema": {"properties": {"kite_id": {}}}}]}`
	dir := t.TempDir()
	if err := measureToolkits(io.Discard, dir); err == nil {
		t.Error("an empty folder was measured")
	}
	if err := os.WriteFile(filepath.Join(dir, "sky.json"), []byte(toolkit), 0o644); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := measureToolkits(&out, dir); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"missed: sky/set_colour gives kite_id of fly", "4 pairs, 3 true", "recall 0.667"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}

func TestAProviderIsInOnePart(t *testing.T) {
	var docs []document
	for file, licence := range map[string]string{
		"googleapis.com/drive.json": "CC-BY-3.0", "google.com.json": "MIT", "shop.co.uk/a.json": "MIT", "api.shop.com.json": "",
	} {
		docs = append(docs, document{File: file, Provider: providerOf(file), Licence: licence})
	}
	if parts := split(docs); len(parts[partHeldOut]) != 2 || len(parts[partLearn]) != 1 || len(parts[partTune]) != 0 {
		t.Errorf("parts = %+v", parts)
	}
}

func TestOpenLicence(t *testing.T) {
	for _, c := range [][3]string{
		{"Apache 2.0", "", "Apache-2.0"},
		{"The MIT License", "", "MIT"},
		{"Creative Commons", "https://creativecommons.org/licenses/by/4.0/", "CC-BY-4.0"},
		{"Creative Commons", "https://creativecommons.org/licenses/by-nc/4.0/", ""},
		{"Limited use permitted", "", ""},
		{"", "", ""},
	} {
		if got := openLicence(c[0], c[1]); got != c[2] {
			t.Errorf("openLicence(%q, %q) = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestALargeProviderIsCapped(t *testing.T) {
	examples := make([]example, 4*maxExamples+1)
	for i := range examples {
		examples[i] = example{Question: label.Question{Topics: []string{label.TopicID}}, Provider: "large"}
	}
	examples[0].Provider = "small"
	if got := shares(examples); got[0] != 1 || got[1] != 0.25 {
		t.Errorf("shares = %v, want 1 and 0.25", got[:2])
	}
}

func FuzzParseDocument(f *testing.F) {
	f.Add("a.example.json", api("MIT", "florists"))
	f.Add("co", []byte(`{"info": {"license": 3}}`))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		if doc, err := parseDocument(name, data); err == nil && len(doc.Results) != len(doc.Env.Tools) {
			t.Errorf("%d results for %d tools", len(doc.Results), len(doc.Env.Tools))
		}
	})
}
