package neo4j

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strings"

	driver "github.com/neo4j/neo4j-go-driver/v5/neo4j"
)

// allowedCalls names, one a line, the procedures and namespaced functions that
// free-form Cypher may call. None writes or reaches a file or the network.
//
//go:embed allowed.txt
var allowedCalls string

const longestQuery = 1 << 20

var (
	errWrites  = errors.New("it would change the database, and free-form Cypher is read-only")
	errLoadCSV = errors.New("LOAD CSV makes the server read files and URLs")
	errCommand = errors.New("administration commands and USE are not allowed")
)

// checkText refuses a query on its words alone, before the server sees it.
func checkText(text string) error {
	if len(text) > longestQuery {
		return fmt.Errorf("it is longer than %d bytes; pass data as parameters", longestQuery)
	}
	tokens, err := lex(text)
	if err != nil {
		return err
	}
	for len(tokens) > 0 && tokens[len(tokens)-1].is(";") {
		tokens = tokens[:len(tokens)-1]
	}
	if len(tokens) == 0 {
		return errors.New("it is empty")
	}
	for i := range tokens {
		if err := checkToken(tokens, i); err != nil {
			return err
		}
	}
	switch first := tokens[0]; {
	case first.is("MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL"):
		return nil
	case first.is("CREATE", "INSERT", "MERGE", "FOREACH", "DROP", "ALTER", "DELETE", "DETACH", "SET", "REMOVE"):
		return errWrites
	default:
		return fmt.Errorf("it starts with %.40q; a query that reads starts with MATCH, OPTIONAL MATCH, WITH, UNWIND, RETURN or CALL", first.text)
	}
}

// checkToken looks at neighbours, since Cypher reserves no word: "call", "load"
// and "show" may all be names.
func checkToken(tokens []token, i int) error {
	t, previous, next := tokens[i], at(tokens, i-1), at(tokens, i+1)
	startsQuery := i == 0 || previous.is("{", "UNION", "ALL", "NEXT") || previous.is("DISTINCT") && at(tokens, i-2).is("UNION")
	switch {
	case t.is(";"):
		return errors.New("it holds more than one statement; run them one at a time")
	case t.is("LOAD") && next.is("CSV"):
		return errLoadCSV
	case t.is("SHOW", "TERMINATE", "USE") && startsQuery && next.isName():
		return errCommand
	case !t.isName() || previous.is(".") && at(tokens, i-2).isName():
		return nil
	}
	// Only a built-in function has no namespace.
	name, end := dottedName(tokens, i)
	if strings.Contains(name, ".") && (previous.is("CALL") || at(tokens, end).is("(")) {
		return checkCall(name)
	}
	return nil
}

func at(tokens []token, i int) token {
	if i < 0 || i >= len(tokens) {
		return token{}
	}
	return tokens[i]
}

func dottedName(tokens []token, start int) (name string, end int) {
	parts := []string{tokens[start].text}
	for end = start + 1; at(tokens, end).is(".") && at(tokens, end+1).isName(); end += 2 {
		parts = append(parts, tokens[end+1].text)
	}
	return strings.Join(parts, "."), end
}

func checkCall(name string) error {
	for allowed := range strings.FieldsSeq(allowedCalls) {
		if strings.EqualFold(name, allowed) {
			return nil
		}
	}
	return fmt.Errorf("%.100q is not among the procedures and functions known to be harmless, such as db.labels and db.schema.visualization", name)
}

// checkPlan refuses a query on what the server says it would do.
func checkPlan(summary driver.ResultSummary) error {
	if summary.StatementType() != driver.StatementTypeReadOnly || summary.Plan() == nil {
		return errWrites
	}
	// The driver's Plan.Children returns the last child in every place, which hides
	// whole branches. The table that the server prints has them all.
	table, _ := summary.Plan().Arguments()["string-representation"].(string)
	rows := regexp.MustCompile(operatorRow).FindAllStringSubmatch(table, -1)
	if len(rows) == 0 {
		return errors.New("the server did not say how it would run it; use Neo4j 5.26")
	}
	for _, row := range rows {
		if err := checkOperator(row[1], row[2]); err != nil {
			return err
		}
	}
	return nil
}

// operatorRow matches "| | +ProcedureCall | 3 | db.labels() ..." and captures the
// operator and the first name in its details.
const operatorRow = `(?m)^\|[ |]*\+(\w+)[^|\n]*\| *\d+ \| *([^ (|\n]*)`

func checkOperator(operator, subject string) error {
	switch {
	case operator == "LoadCSV":
		return errLoadCSV
	case strings.HasPrefix(operator, "Show"), strings.HasPrefix(operator, "Terminate"):
		return errCommand
	case operator == "ProcedureCall":
		return checkCall(subject)
	}
	return nil
}
