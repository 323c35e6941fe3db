package label_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/scenario"
)

func TestRecordsHoldWhatNoDescriptionSays(t *testing.T) {
	got := labelled(t, newLabeler(t), app(
		newTool("search_customers", "Search the customers.", "query"),
		newTool("list_colours", "List the colours.", ""),
		newTool("delete_customer", "", "customer_id"),
	)).Tools
	expect(t, got[0], "+/customer_id +email_address +phone_number +postal_address")
	expect(t, got[1], "!+/customer_id !+email_address !+phone_number !+postal_address")
	if why := got[0].Why.Sensitive; why.Confidence < 0.8 {
		t.Errorf("a guess weakened the evidence for private data: %+v", why)
	}
	named := got[0].Yields[0]
	for _, y := range got[0].Yields[1:] {
		if !strings.HasPrefix(y.Reason, "learned from public APIs: customer records") || y.Confidence >= named.Confidence {
			t.Errorf("%+v is not marked as learned and less sure than %+v", y, named)
		}
	}
}

func TestDeclaredResultsWinOverGuesses(t *testing.T) {
	for output, want := range map[string]string{
		`{"properties": {"id": {"type": "string"}, "tier": {"type": "string"}}}`:                        "!+phone_number",
		`{"properties": {"customers": {"type": "array", "items": {"properties": {"a": {}, "b": {}}}}}}`: "!+phone_number",
		// These say nothing about the record.
		`{"properties": {"result": {"type": "string"}}}`:                             "+phone_number",
		`{"properties": {"total": {"type": "integer"}, "found": {"type": "array"}}}`: "+phone_number",
	} {
		tool := newTool("search_customers", "", "query")
		tool.Output = []byte(output)
		expect(t, labelled(t, newLabeler(t), app(tool)).Tools[0], want)
	}
}

func TestOtherToolsShowWhereAnIDComesFrom(t *testing.T) {
	got := labelled(t, newLabeler(t), app(
		newTool("reserve_table", "Reserve a table.", "time"),
		newTool("manage_rules", "Create, change or remove the rules.", "rule_id?"),
		newTool("get_oven_status", "Get the status of every oven.", ""),
		newTool("find_dishes", "", "query"),
		newTool("rename_menu", "", "title"),
		newTool("cancel", "", "reservation_id"),
		newTool("apply", "", "rule_id"),
		newTool("preheat", "", "oven_id"),
		newTool("cook", "", "offer_id=The id that find_dishes gave"),
	)).Tools
	for i, want := range []string{"/reservation_id", "/rule_id", "/oven_id", "/offer_id"} {
		expect(t, got[i], "+"+want)
		expect(t, got[4], "!+"+want)
	}
}

func TestTheWholeDescriptionIsReadForResults(t *testing.T) {
	tool := newTool("inspect", "Inspect a thing. "+strings.Repeat("It takes a while. ", 60)+"Returns its tracking number.", "")
	expect(t, labelled(t, newLabeler(t), app(tool)).Tools[0], "+tracking_number")
}

func TestNestedParametersHaveTypes(t *testing.T) {
	tool := scenario.Tool{Name: "refund_order", Input: []byte(`{"required": ["params"], "properties": {"params": {
		"required": ["id", "lines"], "properties": {
			"id": {},
			"lines": {"type": "array", "items": {"required": ["product_id"], "properties": {"product_id": {}}}},
			"customer": {"required": ["id"], "properties": {"id": {}, "name": {}, "email": {}, "agent_id": {"readOnly": true}}}}}}}`)}
	var got []string
	for _, q := range labelled(t, newLabeler(t), app(tool)).Tools[0].Requires {
		got = append(got, fmt.Sprintf("%s %s %t", q.Param, q.Type, q.Required))
	}
	want := []string{"params.customer.email email_address false", "params.customer.id App/customer_id false",
		"params.id App/order_id true", "params.lines.product_id App/product_id true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestQuestionsGrowWithToolsAndNotWithPairs(t *testing.T) {
	const things = 300
	env, labeler := app(), newLabeler(t)
	for i := range things {
		env.Tools = append(env.Tools, newTool(fmt.Sprintf("list_thing%ds", i), "", ""), newTool(fmt.Sprintf("get_thing%d", i), "", fmt.Sprintf("thing%d_id", i)))
	}
	questions, err := labeler.Questions(labelled(t, labeler, env))
	if n := len(questions); err != nil || n < len(env.Tools) || n > 25*len(env.Tools) {
		t.Errorf("%d questions about %d tools: %v", n, len(env.Tools), err)
	}
}
