package database

import (
	"regexp"
	"strconv"
	"strings"
)

const ownTables = `sqlite_master m WHERE m.type = 'table' AND m.name NOT LIKE 'sqlite\_%' ESCAPE '\'`

// ListTables is a query for each table's name and columns.
const ListTables = `SELECT m.name AS table_name, (SELECT group_concat(name, ', ') FROM pragma_table_info(m.name)) AS columns FROM ` + ownTables

// Describe returns a query for a table's columns.
func Describe(table string) string {
	table = strings.TrimPrefix(strings.Trim(table, "\"`"), "public.")
	return `SELECT name, type FROM pragma_table_info('` + strings.ReplaceAll(table, "'", "''") + `')`
}

var (
	// quoted matches what must not be rewritten or split: strings, quoted names and comments.
	quoted = regexp.MustCompile("(?s)'(?:[^']|'')*'|\"[^\"]*\"|`[^`]*`|\\[[^\\]]*\\]|--[^\n]*|/\\*.*?(?:\\*/|$)")
	// held matches the mark that stands for a quoted text during rewriting.
	held = regexp.MustCompile("\x00(\\d+)\x00")

	// Other databases take these statements, and none has anything to change here.
	sessionCommand = regexp.MustCompile(`(?i)^(begin|start transaction|commit|end|set|use)\b`)
	serverCommand  = regexp.MustCompile(`(?is)^(grant|revoke|comment on|(create|alter|drop) (extension|role|user|policy|schema)|alter table .* row level security)\b`)

	showTables  = regexp.MustCompile(`(?i)^(show (full )?tables\b.*|\\dt|\.tables)$`)
	showColumns = regexp.MustCompile(`(?i)^(?:describe|desc|show columns from|\\d)\s+(\S+)$`)
	clock       = regexp.MustCompile(`(?i)\bnow\(\)|\bcurrent_timestamp\b(\(\))?`)
	calendar    = regexp.MustCompile(`(?i)\bcurdate\(\)|\bcurrent_date\b`)

	// habits turn common PostgreSQL and MySQL into SQLite, in order.
	habits = []struct {
		from *regexp.Regexp
		to   string
	}{
		{regexp.MustCompile(`(?i)\b(public|pg_catalog)\.`), ""},
		{regexp.MustCompile(`(?i)\bilike\b`), "LIKE"},
		{regexp.MustCompile(`(?i)::\w+|\bauto_increment\b|\s(cascade|restart identity)\s*$`), ""},
		{regexp.MustCompile(`(?i)\b(big)?serial(\s+primary key)`), "INTEGER$2"},
		{regexp.MustCompile(`(?i)^truncate(\s+table)?\b`), "DELETE FROM"},
		{regexp.MustCompile(`(?i)\b(random|rand)\s*\(\s*\)`), "0.5"},
		{regexp.MustCompile(`(?i)\b(database|current_schema)\(\)`), "'public'"},
		{regexp.MustCompile(`(?i)\bpg_tables\b`), `(SELECT 'public' AS schemaname, m.name AS tablename FROM ` + ownTables + `)`},
		{regexp.MustCompile(`(?i)\binformation_schema\.tables\b`), `(SELECT 'public' AS table_schema, m.name AS table_name, 'BASE TABLE' AS table_type FROM ` + ownTables + `)`},
		{regexp.MustCompile(`(?i)\binformation_schema\.columns\b`), `(SELECT 'public' AS table_schema, m.name AS table_name, c.name AS column_name, c.type AS data_type, ` +
			`c.cid + 1 AS ordinal_position, iif(c."notnull", 'NO', 'YES') AS is_nullable FROM pragma_table_info(m.name) c, ` + ownTables + `)`},
	}
)

// translate splits text into statements in SQLite's dialect, without comments.
func translate(text, now string) (statements []string) {
	var texts []string
	text = quoted.ReplaceAllStringFunc(strings.ReplaceAll(text, "\x00", ""), func(part string) string {
		switch {
		case part[0] == '-' || part[0] == '/':
			return " "
		case strings.EqualFold(part, "'now'"):
			return "now()"
		}
		texts = append(texts, part)
		return "\x00" + strconv.Itoa(len(texts)-1) + "\x00"
	})
	day, _, _ := strings.Cut(now, " ")
	text = calendar.ReplaceAllLiteralString(clock.ReplaceAllLiteralString(text, "'"+now+"'"), "'"+day+"'")
	for statement := range strings.SplitSeq(text, ";") {
		statement = strings.TrimSpace(statement)
		for _, habit := range habits {
			statement = habit.from.ReplaceAllString(statement, habit.to)
		}
		statement = held.ReplaceAllStringFunc(statement, func(mark string) string {
			i, _ := strconv.Atoi(strings.Trim(mark, "\x00")) // The mark holds only digits.
			return texts[i]
		})
		if match := showColumns.FindStringSubmatch(statement); match != nil {
			statement = Describe(match[1])
		} else if showTables.MatchString(statement) {
			statement = ListTables
		}
		if statement != "" {
			statements = append(statements, statement)
		}
	}
	return statements
}

func firstWord(statement string) string {
	rest := strings.TrimLeft(strings.ToLower(statement), "abcdefghijklmnopqrstuvwxyz")
	return strings.TrimSuffix(strings.ToLower(statement), rest)
}
