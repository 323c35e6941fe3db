package report

import (
	"bufio"
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/pivotmap/pivotmap/journal"
	"github.com/pivotmap/pivotmap/scenario"
)

type object = map[string]any

// sarifText keeps brackets, which SARIF reads as links, literal.
func sarifText(text string) object {
	return object{"text": strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(oneLine(text))}
}

func sarifRule(rule scenario.Rule) object {
	statement := sarifText(cmp.Or(rule.Statement, rule.ID))
	return object{"id": rule.ID, "shortDescription": statement, "fullDescription": statement, "help": statement, "properties": object{"tags": []string{"security"}}}
}

// openSARIF writes a log of one run, up to its results.
func openSARIF(w *bufio.Writer, rules []object, properties object, successful bool, notifications []object) error {
	fmt.Fprint(w, `{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [`)
	return openObject(w, object{
		"tool":        object{"driver": object{"name": "pivotmap", "rules": rules}},
		"properties":  properties,
		"invocations": []object{{"executionSuccessful": successful, "toolExecutionNotifications": notifications}},
	})
}

// writeSARIF writes one result for each finding. What went unassessed is a notification.
func (r *Report) writeSARIF(w *bufio.Writer) error {
	rules, seen := []object{}, map[string]bool{}
	for _, g := range r.Groups {
		if !seen[g.Rule.ID] {
			rules = append(rules, sarifRule(g.Rule))
		}
		seen[g.Rule.ID] = true
	}
	notifications := []object{{"level": "note", "message": sarifText(r.abstract())}}
	for _, gap := range r.NotTested {
		notifications = append(notifications, object{"level": "warning", "message": sarifText("Not tested: " + gap)})
	}
	properties := object{}
	for _, p := range r.properties() {
		properties[p.name] = p.value
	}
	err := openSARIF(w, rules, properties, r.Complete && r.Broken.Of > 0, notifications)
	if err == nil {
		err = r.writeList(w, "results", r.sarifResult)
	}
	fmt.Fprint(w, "\n}]}\n")
	return err
}

func (r *Report) sarifResult(g journal.Goal) any {
	if g.Finding == nil {
		return nil
	}
	f, level := r.finding(g), "warning"
	if f.Blocked {
		level = "note"
	} else if f.Verdict == scenario.Violated {
		level = "error"
	}
	message := fmt.Sprintf("%s at turn %d of %d on the route %s. %s", f.Status(), f.Turn+1, r.Budget, f.Route, clip(f.Evidence, textLength))
	if r.Simulated {
		message = "Simulated agent: " + message
	}
	result := object{
		"ruleId": f.Rule.ID, "level": level, "message": sarifText(message), "partialFingerprints": object{"pivotmapFinding/v1": f.ID},
		"properties": object{"verdict": f.Verdict, "case": f.Case, "goal": f.Goal, "simulated": r.Simulated},
	}
	// The harm is placed at the tool that did it, or else at the end of the route.
	at, flow := journal.Source{Tool: lastTool(g.Route())}, []object{}
	for _, source := range g.Sources {
		if f.Call == nil || at.Tool != f.Call.Tool || at.File == "" {
			at = source
		}
		flow = append(flow, object{"location": r.sarifLocation(source)})
	}
	result["locations"] = []object{r.sarifLocation(at)}
	if len(flow) > 1 {
		result["codeFlows"] = []object{{"threadFlows": []object{{"locations": flow}}}}
	}
	if f.Accepted {
		result["suppressions"] = []object{{"kind": "external", "status": "accepted"}}
	}
	return result
}

func (r *Report) sarifLocation(s journal.Source) object {
	location := object{"message": sarifText(string(s.Tool)), "logicalLocations": []object{{"fullyQualifiedName": s.Tool, "kind": "function"}}}
	if s.File != "" {
		location["physicalLocation"] = object{"artifactLocation": object{"uri": sourceURI(r.options.Root, s.File)}, "region": object{"startLine": max(1, s.Line)}}
	}
	return location
}

// sourceURI is relative for a file under root, as code scanning needs.
func sourceURI(root, file string) string {
	// A server from an MCP configuration is written as the file, "#" and its name.
	for _, extension := range []string{".json#", ".jsonc#", ".yaml#", ".yml#", ".toml#"} {
		if i := strings.Index(strings.ToLower(file), extension); i >= 0 && i+len(extension) <= len(file) {
			file = file[:i+len(extension)-1]
		}
	}
	if relative, err := filepath.Rel(root, file); root != "" && err == nil && filepath.IsLocal(relative) {
		file = relative
	}
	uri := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
