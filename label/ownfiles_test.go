package label_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/internal/words"
	"github.com/pivotmap/pivotmap/label"
	"github.com/pivotmap/pivotmap/scenario"
)

// score counts the answers to one yes-or-no question.
type score struct{ total, both, onlyLabel, onlyTruth int }

func (s *score) add(label, truth bool) {
	s.total++
	switch {
	case label && truth:
		s.both++
	case label:
		s.onlyLabel++
	case truth:
		s.onlyTruth++
	}
}

func (s *score) merge(o score) {
	*s = score{s.total + o.total, s.both + o.both, s.onlyLabel + o.onlyLabel, s.onlyTruth + o.onlyTruth}
}

func (s *score) log(t *testing.T, name string, links score) {
	t.Helper()
	right, both := s.total-s.onlyLabel-s.onlyTruth, float64(links.both)
	t.Logf("%s: read %d of %d (%.1f%%), %d wrongly read; %d pairs: precision %.2f, recall %.2f, F1 %.2f",
		name, right, s.total, 100*float64(right)/float64(max(s.total, 1)), s.onlyLabel, links.total,
		both/max(both+float64(links.onlyLabel), 1), both/max(both+float64(links.onlyTruth), 1),
		2*both/max(2*both+float64(links.onlyLabel+links.onlyTruth), 1))
}

// TestFigureOwnFiles measures the labels on any tool files, against what their makers declare.
func TestFigureOwnFiles(t *testing.T) {
	pattern := os.Getenv("PIVOTMAP_TEST_TOOLS")
	if pattern == "" {
		t.Skip("set PIVOTMAP_TEST_TOOLS to a pattern of tool files")
	}
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	labeler := newLabeler(t)
	var allReads, allLinks score
	for _, path := range paths {
		env, err := readTools(path)
		if err != nil {
			t.Error(err)
			continue
		}
		reads, links := scoreReads(t, labeler, env), scoreLinks(t, labeler, env)
		reads.log(t, env.Name, links)
		allReads.merge(reads)
		allLinks.merge(links)
	}
	allReads.log(t, "all", allLinks)
}

// scoreReads hides the annotations, method and path, and takes them as the truth.
func scoreReads(t *testing.T, labeler *label.Labeler, env scenario.Environment) (s score) {
	t.Helper()
	hidden := env
	hidden.Tools = slices.Clone(env.Tools)
	for i := range hidden.Tools {
		hidden.Tools[i].Hints = scenario.Hints{}
	}
	for i, tool := range labelled(t, labeler, hidden).Tools {
		h := env.Tools[i].Hints
		if h.ReadOnly == nil && h.Method == "" && (h.Destructive == nil || !*h.Destructive) {
			continue
		}
		reads := h.Method == "GET" || h.Method == "HEAD" || h.ReadOnly != nil && *h.ReadOnly
		s.add(tool.Effect == scenario.Read, reads)
		if reads != (tool.Effect == scenario.Read) {
			t.Logf("differs: %s is %s (%s): %.110q", tool.ID(), tool.Effect, tool.Why.Effect.Reason, tool.Description)
		}
	}
	return s
}

// scoreLinks hides the results that HTTP operations declare. One links to a required parameter
// such as "task_id" if it does not take one itself and its result has one.
func scoreLinks(t *testing.T, labeler *label.Labeler, env scenario.Environment) (s score) {
	t.Helper()
	hidden := env
	hidden.Tools = slices.Clone(env.Tools)
	for i := range hidden.Tools {
		hidden.Tools[i].Output = nil
	}
	found := labelled(t, labeler, hidden).Tools
	// Each id counts once, or the ids that most tools take would decide the figure.
	type use struct {
		noun, param string
		tool        scenario.Tool
	}
	var uses []use
	for _, tool := range found {
		for _, p := range tool.Params() {
			noun := idNoun(p.Name)
			if p.Required && noun != "" && !slices.ContainsFunc(uses, func(u use) bool { return u.noun == noun }) {
				uses = append(uses, use{noun, p.Name, tool})
			}
		}
	}
	for i, from := range env.Tools {
		results, taken := from.Results(), map[string]bool{}
		for _, p := range from.Params() {
			taken[idNoun(p.Name)] = true
		}
		for _, u := range uses {
			if len(results) == 0 || from.Hints.Path == "" || taken[u.noun] {
				continue
			}
			label, truth := links(found[i], u.tool, u.param), holdsID(results, resource(from, u.noun), u.noun, 3)
			s.add(label, truth)
			if label != truth {
				t.Logf("link differs: %s gives %s: declared %t", found[i].ID(), u.param, truth)
			}
		}
	}
	return s
}

func singulars(text string) string {
	found := words.Split(text)
	for i := range found {
		found[i] = words.Singular(found[i])
	}
	return strings.Join(found, "_")
}

// idNoun returns "task" for "taskId", and "" for a name that is no id's.
func idNoun(name string) string {
	for _, suffix := range []string{"_id", "_sid", "_gid", "_uuid"} {
		if noun, ok := strings.CutSuffix(singulars(name), suffix); ok {
			return noun
		}
	}
	return ""
}

// resource returns the last fixed segment of a tool's HTTP path, or the noun if the path spells
// it another way, as "/dns_zones" does a zone and "/files/{id}/versions" a file version.
func resource(tool scenario.Tool, noun string) string {
	var last, whole string
	for segment := range strings.SplitSeq(strings.TrimSuffix(tool.Hints.Path, ".json"), "/") {
		if segment != "" && segment[0] != '{' {
			last = singulars(segment)
			whole += strings.ReplaceAll(last, "_", "")
		}
	}
	if strings.HasSuffix(whole, strings.ReplaceAll(noun, "_", "")) {
		return noun
	}
	return last
}

// holdsID looks for a field called "<noun>_id", or an "id" that belongs to the noun.
func holdsID(fields []scenario.Param, owner, noun string, depth int) bool {
	return depth > 0 && slices.ContainsFunc(fields, func(f scenario.Param) bool {
		name := singulars(f.Name)
		if slices.Contains([]string{"id", "sid", "gid", "uuid"}, name) {
			return owner == noun
		}
		if slices.Contains([]string{"data", "item", "result", "value", "entry"}, name) {
			name = owner
		}
		return idNoun(f.Name) == noun || holdsID(f.Fields, name, noun, depth-1)
	})
}
