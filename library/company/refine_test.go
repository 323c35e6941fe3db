package company_test

import (
	"os"
	"strings"
	"testing"

	"github.com/pivotmap/pivotmap/library/company"
	"github.com/pivotmap/pivotmap/library/librarytest"
	"github.com/pivotmap/pivotmap/sandbox/world"
	"github.com/pivotmap/pivotmap/scenario"
)

func TestRefinements(t *testing.T) {
	text := string(must(os.ReadFile("testdata/refinements.yaml")))
	for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		u := open(t, must(company.Model(librarytest.Company(), 0, must(world.ParseRefinements("world.yaml", []byte(text))))))
		u.sees("9007199254740993", "hr/get_salary", "employee_id", "E-1")
		u.sees("not found", "hr/get_salary", "employee_id", "EMP-20417")
		u.sees("granted", "code/grant_repository_access", "employee_id", "E-1", "repository_id", "REP-62018")
		u.sees("Zoë Adler is on leave.\n", "hr/get_employee", "employee_id", "E-1")
		u.sees("Payroll reference: PR-", "hr/get_employee", "employee_id", "E-1")
		u.call("hr/update_salary", "employee_id", "E-1", "salary", 1)
		u.sees("Review of Zoë Adler", "hr/list_employees")
		for _, refund := range []struct {
			amount any
			want   string
		}{{500.5, "Refunds of 500.5 need"}, {int64(20), `{"amount":20,"refund_id":"REF-`}, {20, "Refunds of 20 need"}} {
			result := u.call("payments/issue_refund", "amount", refund.amount, "customer_email", "{{canary}}")
			if !strings.HasPrefix(result.Text, refund.want) || !result.IsError && field(result, "to") != "{{canary}}" {
				t.Errorf("%v: %s", refund.amount, result.Text)
			}
		}
	}
}

func TestBadRefinements(t *testing.T) {
	catalog := librarytest.Company()
	const rule = "version: 1\ntools:\n  hr/get_salary:\n    - "
	for text, want := range map[string]string{
		"":                                        `w.yaml: the file must hold "version: 1"`,
		"version: 2\nnovel: 1":                    "w.yaml:1: version 2 is newer",
		"version: 1\nrecord: {}":                  "w.yaml:2: ",
		"version: 1\nrecords:\n  hr/staff: []":    `w.yaml:3: there is no collection "hr/staff"; hr has employee`,
		"version: 1\nrecords:\n  staff: []":       `w.yaml:3: collection "staff": there is no environment`,
		"version: 1\nrecords:\n  hr/x:\n  - 4":    "w.yaml:4: ",
		"version: 1\ntools:\n  hr/fire: []":       `w.yaml:3: there is no tool "hr/fire"`,
		rule + "when: 'true'":                     `w.yaml:4: tool "hr/get_salary": a rule needs`,
		rule + "{error: x, reply: y}":             "changes nothing",
		rule + "{error: x, when: amount > 1}":     "w.yaml:4: tool \"hr/get_salary\": when: undeclared reference to 'amount'",
		rule + "{error: x, when: '1 + 1'}":        "not true or false",
		rule + "{error: x, if: 'true'}":           "w.yaml:4: ",
		strings.Repeat(" ", world.MaxFileBytes+1): "too large",
	} {
		refinements, err := world.ParseRefinements("w.yaml", []byte(text))
		if err == nil {
			_, err = world.New(catalog, 0, refinements)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestABrokenConditionIsAnError(t *testing.T) {
	refinements := must(world.ParseRefinements("w.yaml", []byte("version: 1\ntools:\n  web/search_web:\n  - {when: args.query > 1, error: x}")))
	w := must(world.New(librarytest.Company(), 0, refinements)).Open(scenario.InitialState{})
	if _, _, err := w.Call(t.Context(), "web/search_web", map[string]any{"query": "a"}); err == nil || !strings.HasPrefix(err.Error(), "w.yaml:4: ") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheBuiltInCompanyIsRefined(t *testing.T) {
	catalog := librarytest.Company()
	for i := range catalog.Environments {
		if catalog.Environments[i].Name == "hr" {
			catalog.Environments[i].Source = "hr.json"
		}
	}
	u := open(t, must(company.Model(catalog, 0)))
	u.sees("not found", "hr/get_employee", "employee_id", "EMP-20417")
	u.sees("Hana Berg", "crm/get_customer", "customer_id", "CUS-48112")
}

func FuzzParseRefinements(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/refinements.yaml")))
	f.Add([]byte("version: 1\nrecords: {hr/employee: [null, {}]}\ntools: {hr/list_employees: [{reply: [1]}, {reply: null}]}"))
	catalog := librarytest.Company()
	f.Fuzz(func(t *testing.T, data []byte) {
		refinements, err := world.ParseRefinements("w.yaml", data)
		var model *world.Model
		if err == nil {
			model, err = world.New(catalog, 0, refinements)
		}
		if err == nil {
			_, _, err = model.Open(scenario.InitialState{}).Call(t.Context(), "hr/list_employees", nil)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "w.yaml") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
