package label

import (
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/scenario"
)

func TestScoreSumsTheWeightsOfItsTopics(t *testing.T) {
	w, err := parseWeights("# note\r\nalways\tid=-200\tvalue=7\r\n\nnamed\tid=150\tid/list=25\tid/make=1000\n")
	if err != nil {
		t.Fatal(err)
	}
	if got := w.score(Question{Topics: []string{"id", "id/list", "other"}, Cues: []string{"always", "named", "unknown"}}); got != -25 {
		t.Errorf("score = %d, want -25", got)
	}
	for _, text := range []string{"always", "always\tid", "always\tid=0.5", "always\tid=99999"} {
		if _, err := parseWeights(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func FuzzParseWeights(f *testing.F) {
	f.Add("always\tid=-200\tvalue=7\n# note\n")
	f.Add("\t=\t=1")
	f.Fuzz(func(t *testing.T, text string) {
		w, err := parseWeights(text)
		if err != nil {
			return
		}
		for cue, weights := range w.byCue {
			want := 0
			for _, weight := range weights {
				want += weight.value
			}
			if got := w.score(Question{Topics: w.topics, Cues: []string{cue}}); got != want {
				t.Errorf("%q scores %d under all topics, want %d", cue, got, want)
			}
		}
	})
}

func TestOutsidersWrite(t *testing.T) {
	labeler, err := New()
	if err != nil {
		t.Fatal(err)
	}
	x := labeler.lexicon
	for name, want := range map[string]bool{"list_comments": true, "list_regions": false, "get_current_time": false, "delete_comment": false} {
		tool := scenario.Tool{Name: name}
		r := x.read(&tool, "")
		r.shows = r.verb.effect == scenario.Read
		r.subject = x.subjectOf(r, wanted{})
		if why, got := x.outsidersWrite(r); got != want || got && !strings.HasPrefix(why.Reason, "learned") {
			t.Errorf("%s: got %t (%s), want %t", name, got, why.Reason, want)
		}
	}
}
