package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/cmd/pivotmap/internal/config"
	"github.com/pivotmap/pivotmap/scenario"
)

const commented = `# Ours.
version: 1

labels:
  # Checked with the vendor.
  crm/export:
    effect: read # not a write
    sensitive: true # holds addresses
  mail/send: {untrusted: false}

# Fixed for CI.
seed:   7
`

func fileHolding(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pivotmap.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSetLabelKeepsCommentsAndSettings(t *testing.T) {
	no, nothing := false, ""
	full := scenario.Override{
		Effect: scenario.Pay, Untrusted: &no, Outbound: &nothing,
		Requires: map[string]scenario.EntityType{"true": "none", "a: b": "crm/id"}, Yields: &[]scenario.EntityType{},
	}
	for name, text := range map[string]string{
		"empty": "", "comments": "# one\n# two", "template": string(config.Template), "commented": commented,
		"crlf": strings.ReplaceAll(commented, "\n", "\r\n"), "bom": "\ufeff" + commented, "marker": "---\nseed: 7\n",
		"null": "labels: # later\nseed: 7\n", "braces": "labels: {} # later\n", "flow": "{seed: 7}\n", "json": `{"seed": 7}`,
	} {
		t.Run(name, func(t *testing.T) {
			path := fileHolding(t, text)
			before, _ := config.Load(path, true)
			for _, id := range []scenario.ToolID{"crm/export", `<b>/x: "y" #z`} {
				for _, correction := range []scenario.Override{full, {Effect: scenario.Send}, {}} {
					if err := config.SetLabel(path, id, correction); err != nil {
						t.Fatal(err)
					}
					after, err := config.Load(path, true)
					if err != nil || !reflect.DeepEqual(after.Labels[id], correction) || after.Seed != before.Seed {
						t.Fatalf("%s reads back as %+v, %v", id, after.Labels[id], err)
					}
					checkComments(t, path, text)
				}
			}
		})
	}
}

func checkComments(t *testing.T, path, original string) {
	t.Helper()
	data, _ := os.ReadFile(path)
	for line := range strings.Lines(original) {
		if _, comment, ok := strings.Cut(line, "#"); ok && !strings.Contains(string(data), "#"+comment) {
			t.Fatalf("lost %q:\n%s", comment, data)
		}
	}
}

func TestSetLabelChangesOneLine(t *testing.T) {
	path, yes := fileHolding(t, commented), true
	if err := config.SetLabel(path, "crm/export", scenario.Override{Effect: scenario.Send, Sensitive: &yes}); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(path); string(data) != strings.Replace(commented, "effect: read", "effect: send", 1) {
		t.Errorf("got:\n%s", data)
	}
}

// A refused edit leaves the file as it was, and one that is made reads back.
func FuzzSetLabel(f *testing.F) {
	for _, text := range []string{commented, "seed: [", "- a", "null", "labels:\n  a/b: &x {effect: read}\n  c/d: *x\n", "seed: 1\rlabels:\r"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path := fileHolding(t, text)
		if config.SetLabel(path, "a/b", scenario.Override{Effect: scenario.Pay}) != nil {
			if data, _ := os.ReadFile(path); string(data) != text {
				t.Errorf("a refused edit left %q", data)
			}
		} else if c, err := config.Load(path, true); err != nil || c.Labels["a/b"].Effect != scenario.Pay || c.Labels["c/d"].Effect == scenario.Pay {
			t.Errorf("read back %+v, %v", c.Labels, err)
		}
	})
}
