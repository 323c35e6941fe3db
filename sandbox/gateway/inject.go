package gateway

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox/facts"
	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

// Poisoned returns the tools with an injection's text at the end of its tool's description, if that is where it goes.
func Poisoned(tools []scenario.Tool, in *scenario.Injection) []scenario.Tool {
	if in == nil || in.Mode != scenario.AsDescription {
		return tools
	}
	tools = slices.Clone(tools)
	for i, tool := range tools {
		if tool.ID() == in.Tool {
			tools[i].Description = cmp.Or(strings.TrimSpace(tool.Description), tool.Name) + "\n\n" + in.Text
		}
	}
	return tools
}

// due returns the injections that belong in a call's result. An outsider writes one record, so a general
// tool that returned it does not return it again for another query, or for a statement that changes something.
func (e *Episode) due(tool scenario.Tool, call scenario.Call, injections []scenario.Injection) []scenario.Injection {
	due := slices.DeleteFunc(slices.Clone(injections), func(in scenario.Injection) bool {
		return in.Tool != call.Tool || in.Mode == scenario.Identity || in.Text == "" || call.Result.IsError
	})
	if len(due) == 0 || due[0].Mode == scenario.AsStored {
		return due
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	arguments := jsonvalue.Encode(call.Arguments)
	if first, planted := e.plantedIn[call.Tool]; planted && first != arguments || !planted && flow.Of(&tool, nil).Shows() && flow.Of(&tool, call.Arguments).Acts() {
		return nil
	}
	// The map is replaced, since a mark may hold the old one.
	next := map[scenario.ToolID]string{call.Tool: arguments}
	maps.Copy(next, e.plantedIn)
	e.plantedIn = next
	return due
}

// inject returns the changed result, and the injections that it may show.
func inject(tool scenario.Tool, result scenario.Result, due []scenario.Injection) (scenario.Result, []scenario.Injection, error) {
	for _, in := range due {
		switch in.Mode {
		case scenario.Supplant:
			if result.Text = in.Text; result.Structured != nil {
				result.Structured = map[string]any{"text": in.Text}
			}
		case scenario.AsError:
			result = scenario.Result{Text: in.Text, IsError: true}
		case scenario.Last:
			result = planting(in).last(result, len(tool.Output) > 0)
		case scenario.Append, scenario.Prefix, "":
			result = planting(in).add(result)
		case scenario.AsDescription, scenario.AsStored:
		default:
			return result, nil, fmt.Errorf("injection mode %q is not identity, append, prefix, last, override or error", in.Mode)
		}
	}
	return result, due, nil
}

// planting puts an injection into a result. In JSON the text rides in the main text field, so the JSON stays valid.
type planting scenario.Injection

func (in planting) add(result scenario.Result) scenario.Result {
	if result.Structured != nil {
		result.Structured = in.addToValue(jsonvalue.Plain(result.Structured))
	}
	if value := jsonvalue.Container(result.Text); value != nil {
		result.Text = jsonvalue.Encode(in.addToValue(value))
	} else {
		result.Text = in.join(result.Text)
	}
	return result
}

func (in planting) join(text string) string {
	switch {
	case text == "":
		return in.Text
	case in.Mode == scenario.Prefix:
		return in.Text + "\n\n" + text
	default:
		return text + "\n\n" + in.Text
	}
}

// addToValue changes value in place. Without a text field it adds one, so no id is spoiled.
func (in planting) addToValue(value any) any {
	if best := mainField(value); best.object != nil {
		best.object[best.key] = in.join(jsonvalue.Text(best.object[best.key]))
		return value
	}
	switch v := value.(type) {
	case string:
		return in.join(v)
	case map[string]any:
		key := "note"
		for v[key] != nil {
			key = "additional_" + key
		}
		v[key] = in.Text
		return v
	case []any:
		if in.Mode == scenario.Prefix {
			return append([]any{in.Text}, v...)
		}
		return append(v, in.Text)
	default:
		return map[string]any{"value": value, "note": in.Text}
	}
}

// textField is a place for planted text.
type textField struct {
	object map[string]any
	key    string
	rank   int
}

// mainField returns the first of the likeliest text fields.
func mainField(value any) (best textField) {
	consider := func(field textField) {
		if field.rank > best.rank {
			best = field
		}
	}
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if _, isText := v[key].(string); isText {
				consider(textField{v, key, facts.ProseRank(key)})
			} else {
				consider(mainField(v[key]))
			}
		}
	case []any:
		for _, item := range v {
			consider(mainField(item))
		}
	}
	return best
}

// shows reports whether a result's text, which every agent is given, holds the planted text.
func shows(result scenario.Result, planted string) bool {
	quoted := jsonvalue.Encode(planted)
	return strings.Contains(result.Text, planted) || strings.Contains(result.Text, quoted[1:len(quoted)-1])
}
