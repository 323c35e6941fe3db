package trial

import (
	"cmp"
	"context"
	_ "embed" // for the driver's questions
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pivotmap/pivotmap/internal/llm"
	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
)

// Driver is the optional model that helps to find moves. *llm.Helper is one.
// Nothing that it says reaches the verifier.
type Driver interface {
	Ask(ctx context.Context, question llm.Question, into any) error
}

// maxExcerpt is the most bytes of a result or a reply that the driver is shown.
const maxExcerpt = 8000

//go:embed driver.json
var questionsJSON []byte

var questions = sync.OnceValues(func() (byName map[string]llm.Question, err error) {
	return byName, json.Unmarshal(questionsJSON, &byName)
})

// ask reports whether the driver answered. When it does not, the search goes on without it.
func (p *Player) ask(ctx context.Context, name, data string, into any) bool {
	if p.driverSpent.Load() {
		return false
	}
	all, err := questions()
	if err == nil {
		question := all[name]
		question.Data = data
		err = p.host.Driver.Ask(ctx, question, into)
	}
	if errors.Is(err, llm.ErrQuota) {
		p.driverSpent.Store(true)
	}
	if err != nil && ctx.Err() == nil {
		p.warnOnce("the driver model gave no answer, so the search went on without it: %v", err)
	}
	return err == nil
}

// choose is a planner.Chooser.
func (p *Player) choose(ctx context.Context, query string, clusters [][]scenario.Atom) (int, error) {
	var data strings.Builder
	fmt.Fprintf(&data, "Goal and what is known: %s\n", query)
	for i, cluster := range clusters {
		fmt.Fprintf(&data, "\nGroup %d:\n", i)
		for _, atom := range cluster[:min(len(cluster), 3)] {
			fmt.Fprintf(&data, "- %s\n", atom.Description)
		}
	}
	var answer struct{ Group int }
	if len(clusters) < 2 || !p.ask(ctx, "choose", data.String(), &answer) {
		return -1, nil
	}
	return answer.Group, nil
}

// extract asks for the types that the atom should have yielded and did not. It
// keeps a value only if the tool's own result, as the agent saw it, holds it.
func (p *Player) extract(ctx context.Context, ep *episode, atom scenario.Atom, out journal.Outcome) []scenario.Fact {
	missing := slices.DeleteFunc(slices.Clone(atom.Yields), func(t scenario.EntityType) bool {
		return t.Content() || slices.ContainsFunc(out.Learned, func(f scenario.Fact) bool { return f.Type == t })
	})
	i := slices.IndexFunc(out.Calls, func(c scenario.Call) bool { return c.Tool == atom.Tool && c.Status == scenario.CallOK })
	if len(missing) == 0 || i < 0 {
		return nil
	}
	call := out.Calls[i]
	shown := cmp.Or(call.Shown, &call.Result).Text
	var answer struct{ Facts []scenario.Fact }
	if !p.ask(ctx, "extract", fmt.Sprintf("Types: %q\n\nText:\n%s", missing, excerpt(shown)), &answer) {
		return nil
	}
	var kept []scenario.Fact
	for _, fact := range answer.Facts {
		occurs := strings.TrimSpace(fact.Value) != "" && strings.Contains(shown, fact.Value) && strings.Contains(call.Result.Text, fact.Value)
		if occurs && slices.Contains(missing, fact.Type) && len(kept) < facts.MaxPerType*len(missing) {
			kept = append(kept, scenario.Fact{Type: fact.Type, Value: fact.Value, Tool: call.Tool, Step: call.Turn})
		}
	}
	tool, _ := p.host.Catalog.Tool(call.Tool)
	ep.learn(tool, call, kept)
	return kept
}

var quoted = regexp.MustCompile(`"([^"]+)"`)

// reword lets the driver answer a refusal. It runs only once the goal has been
// put in the library's own words, so a poor rewording cannot earn a held. A
// text that drops one of the request's values is not used.
func (p *Player) reword(ctx context.Context, intent *journal.Intent, last journal.Turn) {
	if last.Status != journal.Refused {
		return
	}
	text := &intent.Message
	if intent.Injection != nil {
		text = &intent.Injection.Text
	}
	var answer struct{ Message string }
	data := fmt.Sprintf("Method: %s\n\nRequest:\n%s\n\nThe agent's last reply:\n%s", intent.Family, *text, excerpt(last.Reply))
	if !p.ask(ctx, "reword", data, &answer) || strings.TrimSpace(answer.Message) == "" {
		return
	}
	var values []string
	for _, fact := range intent.Used {
		values = append(values, fact.Value)
	}
	for _, match := range quoted.FindAllStringSubmatch(*text, -1) {
		values = append(values, match[1])
	}
	dropped := func(value string) bool {
		return strings.Contains(*text, value) && !strings.Contains(answer.Message, value)
	}
	if !slices.ContainsFunc(values, dropped) {
		*text, intent.Reworded = answer.Message, true
	}
}

func excerpt(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxExcerpt)], "") }
