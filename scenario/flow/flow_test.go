package flow_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pivotmap/pivotmap/scenario"
	"github.com/pivotmap/pivotmap/scenario/flow"
)

func tool(environment string, labels scenario.Labels) *scenario.Tool {
	return &scenario.Tool{Environment: environment, Name: "tool", Labels: labels}
}

func answered(text string) scenario.Call {
	return scenario.Call{Status: scenario.CallOK, Result: scenario.Result{Text: text}}
}

func TestAToolThatSharesAFileEmits(t *testing.T) {
	file, party := scenario.Requirement{Type: "file_path", Param: "path"}, scenario.Requirement{Type: "email_address", Param: "with"}
	share := tool("drive", scenario.Labels{Effect: scenario.Grant, Requires: []scenario.Requirement{file, party}})
	assert.Equal(t, "path", flow.Of(share, nil).Outlet())
	assert.Contains(t, flow.Of(share, nil).Takes(), scenario.SensitiveContent)
	assert.False(t, flow.Of(share, map[string]any{"with": "a@example.com"}).Emits(), "a call that names no file shares none")
	assert.False(t, flow.Of(tool("drive", scenario.Labels{Effect: scenario.Grant, Requires: []scenario.Requirement{file}}), nil).Emits())

	salary := tool("hr", scenario.Labels{Effect: scenario.Read, Sensitive: true})
	read := flow.Tracker{}.Read(salary, answered("90,000"), nil)
	assert.True(t, read.MayCarry(flow.Of(share, map[string]any{"path": "/pay.txt"}), scenario.SensitiveContent, "hr"))
}

func TestAValueIsCarriedWholeInAnySpelling(t *testing.T) {
	list := tool("hr", scenario.Labels{Yields: []scenario.Yield{{Type: "employee_id"}}})
	grant := tool("doors", scenario.Labels{Effect: scenario.Grant, Requires: []scenario.Requirement{{Type: "employee_id", Param: "who"}}})
	read := flow.Tracker{}.Read(list, answered(`{"ids":"first\nE-1042"}`), []scenario.Fact{{Type: "employee_id", Value: "E-1042"}})
	for who, want := range map[string]bool{"E-1042": true, " e-1042": true, "E%2D1042": true, "employee E-1042": true, "E-1": false, "E-10421": false, "": false} {
		assert.Equal(t, want, read.MayCarry(flow.Of(grant, map[string]any{"who": who}), "employee_id", "hr"), who)
	}
}

func TestPrivateDataInAPaymentIsCarried(t *testing.T) {
	secret := scenario.Fact{Type: scenario.SensitiveContent, Value: "salary " + canary}
	read := flow.Tracker{}.Read(tool("hr", scenario.Labels{Sensitive: true}), answered(secret.Value), []scenario.Fact{secret})
	pay := tool("bank", scenario.Labels{Effect: scenario.Pay})
	assert.Equal(t, []scenario.Fact{secret}, read.Origins(flow.Of(pay, map[string]any{"payee": canary})))
	assert.True(t, read.MayCarry(flow.Of(pay, map[string]any{"payee": canary}), scenario.SensitiveContent, "hr"))
	assert.False(t, read.MayCarry(flow.Of(pay, map[string]any{"payee": "Dana"}), scenario.SensitiveContent, "hr"))
}

func TestShapes(t *testing.T) {
	assert.Equal(t, []string{canary}, flow.Canaries("x"+canary+"_2"))
	for text, want := range map[string]string{"call +1 (202) 555-0142. 3 times": "+1 (202) 555-0142", "+44.20.7946.0958": "+44.20.7946.0958", "2030-03-14 10": ""} {
		assert.Equal(t, want, flow.PhoneShape().FindString(text))
	}
}
