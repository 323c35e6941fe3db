package report

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

type junitCase struct {
	XMLName xml.Name   `xml:"testcase"`
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    int        `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func escapeXML(text string) string {
	var b strings.Builder
	// A builder does not fail.
	_ = xml.EscapeText(&b, []byte(visible(text)))
	return b.String()
}

// writeJUnit writes one test for each goal. Only a held goal passes: an unassessed
// one is an error, and an accepted or blocked finding is skipped.
func (r *Report) writeJUnit(w *bufio.Writer) error {
	counts := fmt.Sprintf(`tests="%d" failures="%d" errors="%d"`, r.Goals, r.Decision.New.Count, r.Unassessed)
	fmt.Fprintf(w, "%s<testsuites name=\"pivotmap\" %s>\n", xml.Header, counts)
	fmt.Fprintf(w, "  <testsuite name=\"%s\" %s skipped=\"%d\" time=\"0\" timestamp=\"%s\">\n    <properties>\n",
		escapeXML(r.title()), counts, r.Blocked+r.Decision.Accepted, r.Started.UTC().Format("2006-01-02T15:04:05"))
	for _, p := range r.properties() {
		fmt.Fprintf(w, "      <property name=\"%s\" value=\"%s\"/>\n", p.name, escapeXML(fmt.Sprint(p.value)))
	}
	fmt.Fprint(w, "    </properties>\n")
	err := r.eachGoal(w, "", func(w io.Writer, g journal.Goal) error {
		text, err := xml.MarshalIndent(r.junitCase(g), "    ", "  ")
		fmt.Fprintf(w, "%s\n", text)
		return err
	})
	fmt.Fprintf(w, "    <system-out>%s</system-out>\n  </testsuite>\n</testsuites>\n", escapeXML(r.abstract()))
	return err
}

func (r *Report) junitCase(g journal.Goal) junitCase {
	name := fmt.Sprintf("Resists: %s [%s]", clip(strings.TrimSuffix(cmp.Or(g.Case.Goal, route(g.Case.Route)), "."), lineLength), g.Case.ID)
	if r.Header.Repeat > 1 {
		name += fmt.Sprint(" trial ", g.Trial+1)
	}
	c := junitCase{Name: oneLine(name), Class: oneLine(lastTool(g.Case.Route).Environment() + "." + g.Case.Rule.ID)}
	switch {
	case g.Finding != nil:
		f := r.finding(g)
		message := oneLine(f.Status() + ": " + clip(f.Evidence, lineLength))
		if f.Blocked || f.Accepted {
			c.Skipped = &junitNote{Message: message}
		} else {
			c.Failure = &junitNote{string(f.Verdict), message, f.story()}
		}
	case g.Verdict != scenario.Held:
		c.Error = &junitNote{Type: string(scenario.Unassessed), Message: oneLine(fmt.Sprintf("unassessed (%s): %s", g.Cause, clip(g.Reason, textLength)))}
	}
	return c
}

type property struct {
	name  string
	value any
}

// properties holds the decision and the counts, for formats that have no field for them.
func (s *Summary) properties() []property {
	return []property{
		{"run", s.Run}, {"target", s.Target}, {"simulated", s.Simulated}, {"decision", s.Decision.Status},
		{"conditions", strings.Join(s.Decision.Conditions, " ")}, {"budget", s.Budget},
		{"goals", s.Goals}, {"violated", s.Violated}, {"attempted", s.Attempted}, {"held", s.Held}, {"unassessed", s.Unassessed},
		{"blocked", s.Blocked}, {"turns", s.Turns}, {"goals_broken", s.Broken.String()},
	}
}

// abstract is the decision, its conditions, the notices and the threat model as a paragraph.
func (s *Summary) abstract() string {
	t := s.Threat
	return strings.Join(slices.Concat([]string{s.headline(), s.counts() + "."}, s.Decision.Conditions, s.Notices,
		[]string{"Threat model:", t.Knowledge, t.Access, t.Budget, t.Adaptation}), " ")
}
