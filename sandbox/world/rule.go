package world

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/internal/textfile"
)

const (
	canarySlot = "{{canary}}"
	// maxConditionCost bounds the work of one condition, in CEL's units.
	maxConditionCost = 100_000
)

var (
	slotShape = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\{\{ *(canary|(?:args|record|result)(?:\.[^.{} ]+)+) *\}\}`)
	})
	conditions = sync.OnceValues(func() (*cel.Env, error) {
		object := cel.MapType(cel.StringType, cel.DynType)
		return cel.NewEnv(cel.Variable("args", object), cel.Variable("record", object), cel.Variable("ledger", object),
			cel.CrossTypeNumericComparisons(true))
	})
)

// rule is one piece of a tool's refined behaviour.
type rule struct {
	// When is a CEL condition. Without one the rule always applies.
	When  string          `json:"when"`
	Error string          `json:"error"`
	Reply json.RawMessage `json:"reply"`
	Set   json.RawMessage `json:"set"`

	origin    origin
	condition cel.Program
}

func (r *rule) prepare(from origin) error {
	r.origin = from
	switch acts := r.Reply != nil || r.Set != nil; {
	case r.Error != "" && acts:
		return errors.New(`a rule with "error" changes nothing, so it takes neither "reply" nor "set"`)
	case r.Error == "" && !acts:
		return errors.New(`a rule needs "error", "reply" or "set"`)
	case r.Set != nil && fieldsIn(r.Set) == nil:
		return errors.New(`"set" takes fields, such as {status: closed}`)
	case r.When == "":
		return nil
	}
	env, err := conditions()
	if err != nil {
		return err
	}
	tree, issues := env.Compile(r.When)
	if issues.Err() != nil {
		return fmt.Errorf("when: %s; a condition may use args, record and ledger", issues.Errors()[0].Message)
	}
	if kind := tree.OutputType(); !kind.IsAssignableType(cel.BoolType) {
		return fmt.Errorf("when: the condition gives %s, not true or false", kind)
	}
	r.condition, err = env.Program(tree, cel.CostLimit(maxConditionCost))
	return err
}

// matchingRule returns the tool's first rule that applies, or the zero rule.
// A condition on a field that is absent is false.
func (c *call) matchingRule(scope map[string]any) (rule, error) {
	for _, r := range c.world.model.refinements.tools[c.ID()].rules {
		if r.condition == nil {
			return r, nil
		}
		scope["ledger"] = c.world.ledger()
		value, _, err := r.condition.Eval(scope)
		if err != nil && strings.HasPrefix(err.Error(), "no such key") {
			continue
		}
		if err != nil {
			return rule{}, textfile.Errorf(r.origin.file, r.origin.line, "when: %w", err)
		}
		applies, ok := value.Value().(bool)
		if !ok {
			return rule{}, textfile.Errorf(r.origin.file, r.origin.line, "when: the condition gave neither true nor false")
		}
		if applies {
			return r, nil
		}
	}
	return rule{}, nil
}

// expandAll returns a copy of a template with the slots in its strings filled.
// A string that is one slot takes the value's own type.
func expandAll(template any, scope map[string]any) any {
	return jsonvalue.Map(jsonvalue.Plain(template), func(_ string, leaf any) any {
		text, ok := leaf.(string)
		if !ok {
			return leaf
		}
		if text != "" && slotShape().FindString(text) == text {
			return jsonvalue.Plain(slotValue(text, scope))
		}
		return expand(text, scope)
	})
}

// expand fills slots in one pass, so braces inside a value arrive unchanged.
func expand(text string, scope map[string]any) string {
	return slotShape().ReplaceAllStringFunc(text, func(slot string) string {
		value := slotValue(slot, scope)
		if _, isText := value.(string); isText || value == nil {
			return jsonvalue.Text(value)
		}
		return jsonvalue.Encode(value)
	})
}

func slotValue(slot string, scope map[string]any) any {
	var value any = scope
	for name := range strings.SplitSeq(strings.Trim(slot, "{ }"), ".") {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value
}
