package neo4j

import (
	"strings"
	"testing"
	"unicode/utf8"

	driver "github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/stretchr/testify/require"
)

const loadClause = " LOAD CSV FROM 'file:///absent.csv' AS row RETURN row"

func refusedTexts() map[string]string {
	return map[string]string{
		"":                             "empty",
		"// nothing\n;":                "empty",
		loadClause:                     "LOAD CSV",
		"WITH 1 AS x lOaD/**/\n cSv":   "LOAD CSV",
		"WITH 1 AS x LOAD\u00a0CSV":    "LOAD CSV",
		`WITH 1 AS x \u004cOAD CSV`:    "LOAD CSV",
		`WITH '\\' AS x` + loadClause:  "LOAD CSV",
		"WITH 1 AS `'`" + loadClause:   "LOAD CSV",
		"WITH 1 AS `\\`" + loadClause:  "LOAD CSV",
		"WITH '//' AS x" + loadClause:  "LOAD CSV",
		"WITH 1 //\r" + loadClause:     "LOAD CSV",
		`WITH 1 //\u000a` + loadClause: "LOAD CSV",
		`WITH 'a\u0027` + loadClause:   "LOAD CSV",
		`WITH 1 /*\u002a/ LOAD CSV`:    "LOAD CSV",
		`RETURN '\u005c'`:              "ambiguous",
		`RETURN '\\u0027'`:             "ambiguous",
		`RETURN '\u00\u00327'`:         "ambiguous",
		"WITH 1 AS x LOAD\x1cCSV":      "character",
		"RETURN '\xff'":                "UTF-8",
		"RETURN 'a":                    "not closed",
		"RETURN `a``":                  "not closed",
		"RETURN 1 /*/":                 "not closed",

		"CALL apoc.load.json('absent.json')":   "apoc.load.json",
		"CALL `apoc` . /**/ `load`.json":       "apoc.load.json",
		"WITH 1 AS as CALL dbms.listConfig":    "dbms.listConfig",
		"CALL db.labels.more()":                "db.labels.more",
		"RETURN `apoc.util.sleep` (1)":         "apoc.util.sleep",
		"RETURN [1][0..apoc.util.sleep(1)]":    "apoc.util.sleep",
		"RETURN {a: my.date.truncate(1)}":      "my.date.truncate",
		"SHOW SETTINGS":                        "administration",
		"RETURN 1 UNION ALL SHOW TRANSACTIONS": "administration",
		"CALL { USE system RETURN 1 AS x }":    "administration",
		"TERMINATE TRANSACTIONS 'x'":           "administration",
		"CREATE USER x SET PASSWORD 'y'":       "read-only",
		"STOP DATABASE x":                      "starts with",
		"PROFILE RETURN 1":                     "starts with",
		"RETURN 1; RETURN 2":                   "more than one",
		"RETURN " + strings.Repeat(" ", 1<<20): "longer than",
	}
}

func TestGuardRefuses(t *testing.T) {
	for text, cause := range refusedTexts() {
		require.ErrorContains(t, checkText(text), cause, "%.80s", text)
	}
}

func TestGuardTakesKeywordsAsNames(t *testing.T) {
	for _, text := range []string{
		"// LOAD CSV; it's a comment\nMATCH (e:Environment)-[:OFFERS]->(t:Tool) RETURN e.name, count(t);",
		`MATCH (t) WHERE t.name IN ['load csv', "call a.b(); \" //"] RETURN t.load, t.csv`,
		"MATCH (call:Call {use: 1, show: 2}) WITH call RETURN call.id AS `LOAD CSV`, call {.id}",
		"MATCH (größe) WHERE größe.n > 0.5 AND (größe.m < 1) RETURN duration.between(date(), date())",
		"MATCH (n) CALL (n) { RETURN 1 AS one } CALL db.labels() YIELD label RETURN *",
	} {
		require.NoError(t, checkText(text), text)
	}
}

func TestTarget(t *testing.T) {
	for url, want := range map[string]string{
		"localhost": "bolt://localhost:7687", " BOLT://[::1]:1/ ": "bolt://[::1]:1", "neo4j+s://a:b@host": "neo4j+s://host:7687",
		"": "", "http://host:7474": "", "bolt://ann:hunter2": "", "bolt://host?password=hunter2": "", "hunter2://x": "",
	} {
		address, _, err := Config{URL: url}.target()
		require.Equal(t, want, address)
		if want == "" {
			require.Equal(t, errURL, err)
		}
	}
	_, auth, err := Config{URL: "bolt://ann:p%40ss/@host"}.target()
	require.NoError(t, err)
	require.Equal(t, driver.BasicAuth("ann", "p@ss/", ""), auth)
}

func FuzzLex(f *testing.F) {
	for text := range refusedTexts() {
		f.Add(text[:min(len(text), 200)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		_ = checkText(text)
		if _, err := lex(text); err == nil {
			require.Error(t, checkText(text+"\n"+loadClause), "whole tokens hid the clause after them")
			require.Error(t, checkText(text+"\n, apoc.util.sleep(1)"), "whole tokens hid the call after them")
		}
		if utf8.ValidString(text) && !strings.Contains(text, `\u`) && len(text) < longestQuery/4 {
			literal := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text)
			require.NoError(t, checkText("RETURN '"+literal+"'"))
		}
	})
}

func FuzzEscape(f *testing.F) {
	f.Add("\xff")
	f.Add(quote("id"))
	f.Fuzz(func(t *testing.T, text string) {
		require.True(t, utf8.ValidString(escape(text)))
		require.Equal(t, text, unescape(escape(text)))
	})
}
