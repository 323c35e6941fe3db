package label_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/label"
)

const insurer = `version: 1
verbs:
  pay: [settle]
rules:
  - {effect: grant, from: write, nouns: [entitlement]}
types:
  policy_number:
    kind: id
    sensitive: true
    ids: [policy]
  employee_id:
    params: [badge number]
words:
  untrusted: [claim form]
`

func parse(t *testing.T, text string) label.Vocabulary {
	t.Helper()
	vocabulary, err := label.ParseVocabulary("words.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return vocabulary
}

func TestVocabularyExtendsTheBuiltIn(t *testing.T) {
	env := app(newTool("settle_case", "", "policy_id"), newTool("list_policies", "", ""),
		newTool("add_entitlement", "", "badgeNumber; employee_id"), newTool("read_claim_forms", "", ""))
	for _, text := range []string{insurer, "\ufeff" + strings.ReplaceAll(insurer, "\n", "\r\n")} {
		got := labelled(t, newLabeler(t, parse(t, text)), env).Tools
		expect(t, got[0], "pay policy_id:policy_number")
		expect(t, got[1], "+policy_number sensitive")
		expect(t, got[2], "grant badgeNumber:employee_id employee_id:employee_id")
		expect(t, got[3], "untrusted")
	}
	expect(t, labelled(t, newLabeler(t), env).Tools[0], "write policy_id:/policy_id")
}

func TestBuiltInFilesAreValidVocabularies(t *testing.T) {
	paths, _ := filepath.Glob("vocabulary/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no built-in files")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		parse(t, string(data))
	}
}

func TestHashFollowsTheVocabulary(t *testing.T) {
	plain, extended := newLabeler(t).Hash(), newLabeler(t, parse(t, insurer)).Hash()
	if plain != newLabeler(t).Hash() || plain == extended {
		t.Errorf("hashes: plain %s, extended %s", plain, extended)
	}
	if commented := newLabeler(t, parse(t, "# ours\n"+insurer)).Hash(); commented != extended {
		t.Error("a comment changed the hash")
	}
}

func TestBadVocabularies(t *testing.T) {
	for text, want := range map[string]string{
		"version: 2":                     "version 2 is newer",
		"version: 2\nnovelty: 1":         "version 2 is newer",
		"verb: {}":                       "verb",
		"verbs: [":                       "not valid YAML",
		"verbs: {explode: [x]}":          `unknown effect "explode"`,
		"rules: [{effect: pay}]":         "rule 1",
		"types: {App/x: {}}":             "malformed type",
		"types: {x: {kind: colour}}":     `unknown kind "colour"`,
		"types: {untrusted_text: {}}":    "flags",
		"synonyms: {a: ''}":              "one word",
		"words: {secret: [x]}":           `unknown list "secret"`,
		"#" + strings.Repeat("x", 1<<20): "at most",
	} {
		_, err := label.ParseVocabulary("words.yaml", []byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "words.yaml") {
			t.Errorf("%.40q: error = %v, want %s", text, err, want)
		}
	}
}

func FuzzParseVocabulary(f *testing.F) {
	f.Add([]byte(insurer))
	f.Add([]byte("holds: {'': ['']}\nverbs: {read: ['-']}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		vocabulary, err := label.ParseVocabulary("words.yaml", data)
		if err != nil {
			return
		}
		checkWellFormed(t, labelled(t, newLabeler(t, vocabulary), app(newTool("list_policies", "", "policy_id"))).Tools[0])
	})
}
