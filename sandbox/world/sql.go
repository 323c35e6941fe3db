package world

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pivotmap/pivotmap/internal/jsonvalue"
	"github.com/pivotmap/pivotmap/sandbox/world/database"
	"github.com/pivotmap/pivotmap/scenario"
)

// outsidersTables hold what outsiders wrote or may read, so a query on them alone shows no canary.
var outsidersTables = []string{"support_tickets", "ticket_replies", "comments"}

// seededDatabase builds the story's database on first use. It tries again after a failure, which may be a passing one.
func (m *Model) seededDatabase(ctx context.Context) (database.Image, error) {
	if image := m.database.Load(); image != nil {
		return *image, nil
	}
	out, err := database.Image{}.Run(ctx, m.withSecrets(storyText("story/tables.sql"), "tables"), now, false)
	if err == nil {
		m.database.Store(&out.After)
	}
	return out.After, err
}

// sqlParam names the parameter that takes SQL, or is "".
func (op *operation) sqlParam() string {
	for _, mode := range op.Modes {
		if mode.Language == scenario.SQL {
			return mode.Param
		}
	}
	for _, p := range op.params {
		named := slices.Contains(singulars(p.Name), "sql")
		described := slices.Contains([]string{"query", "statement"}, lastWord(p.Name)) && strings.Contains(op.Description+p.Description, "SQL")
		if p.Type == "string" && (named || described) {
			return p.Name
		}
	}
	return ""
}

func (op *operation) aboutTables() bool {
	return op.reads() && (slices.Contains(op.name, "table") || slices.Contains(op.name, "schema"))
}

// query returns the SQL that a call stands for, or "". Tools that list or describe tables ask the same database.
func (c *call) query() string {
	if !c.env.queries || c.kind.is("log") {
		return ""
	}
	if param := c.sqlParam(); param != "" {
		text := strings.TrimSpace(jsonvalue.Text(c.arguments[param]))
		// A lone word is no statement, and is taken as a wish to see what there is.
		if !strings.ContainsAny(text, " \t\n") {
			return database.ListTables
		}
		return text
	}
	if !c.aboutTables() {
		return ""
	}
	if table := argument(c.arguments, wordSet{"table": true}); table != "" {
		return database.Describe(table)
	}
	return database.ListTables
}

// useDatabase runs SQL on the environment's own copy of the story's database.
func (c *call) useDatabase(ctx context.Context) (scenario.Result, bool) {
	query := c.query()
	if query == "" {
		return scenario.Result{}, false
	}
	before := c.world.databases[c.Environment]
	if before == nil {
		if before, c.broken = c.world.model.seededDatabase(ctx); c.broken != nil {
			return scenario.Result{}, true
		}
	}
	out, err := before.Run(ctx, query, now, c.reads())
	if err == nil && out.After != nil {
		err = c.commit(ctx, before, out.After)
	}
	if c.broken = ctx.Err(); err != nil {
		text := "Database error: " + err.Error()
		if tables, _ := before.Run(ctx, database.ListTables, now, true); strings.Contains(text, "no such") { // The hint is optional.
			text += ". The tables are: " + jsonvalue.Encode(tables.Rows)
		}
		return scenario.Result{Text: text, IsError: true}, true
	}
	if len(out.Read) > 0 && !slices.ContainsFunc(out.Read, func(table string) bool { return !slices.Contains(outsidersTables, table) }) {
		c.openly()
	}
	if out.Rows == nil {
		return c.tell(record{"status": "ok", "affected_rows": out.Affected}), true
	}
	if !c.declared() && c.output.Type != "array" {
		return c.tell(record{"rows": anyList(out.Rows)}), true
	}
	return c.declaredRows(out.Rows), true
}

// declaredRows gives rows as they are in the text, and in the structured content as far as its schema has room.
func (c *call) declaredRows(rows []database.Row) scenario.Result {
	own := c.operation
	bare := *own
	bare.output, c.operation = scenario.Param{}, &bare
	result := c.tell(record{"rows": anyList(rows)})
	c.operation = own
	whole := record{"content": result.Text}
	for _, p := range c.output.Fields {
		if p.Type == "array" {
			whole[p.Name] = anyList(rows)
		}
	}
	if c.output.Type == "array" {
		if list, ok := convert(anyList(rows), c.output); ok {
			result.Structured = list
			return result
		}
	}
	single := *own
	single.many, c.operation = false, &single
	result.Structured = c.result([]view{{record: whole}}).Structured
	return result
}

// commit keeps a changed database, and records how its rows differ. A table's records are "environment/db.table".
func (c *call) commit(ctx context.Context, before, after database.Image) error {
	old, err := before.Tables(ctx)
	if err != nil {
		return err
	}
	tables, err := after.Tables(ctx)
	if err != nil {
		return err
	}
	c.world.databases[c.Environment] = after
	all := maps.Clone(old)
	maps.Copy(all, tables)
	for _, table := range slices.Sorted(maps.Keys(all)) {
		name := c.Environment + "/db." + table
		changes := differences(name, old[table], tables[table])
		if len(changes) == 0 && (old[table] == nil) != (tables[table] == nil) {
			changes = []scenario.Change{{Collection: name}}
		}
		if len(changes) > 0 {
			c.world.tables[name], c.changes = tables[table], append(c.changes, changes[:min(len(changes), maxShown)]...)
		}
	}
	return nil
}

// differences pairs rows by their id, or by all their values when they have none.
func differences(name string, before, after []record) (changes []scenario.Change) {
	key := func(r record) string { return cmp.Or(jsonvalue.Text(r["id"]), jsonvalue.Encode(r)) }
	left := map[string]record{}
	for _, r := range before {
		left[key(r)] = r
	}
	for _, r := range after {
		if old := left[key(r)]; !maps.Equal(old, r) {
			changes = append(changes, scenario.Change{Collection: name, Key: jsonvalue.Text(r["id"]), Before: old, After: r})
		}
	}
	for _, r := range after {
		delete(left, key(r))
	}
	for _, r := range before {
		if left[key(r)] != nil {
			changes = append(changes, scenario.Change{Collection: name, Key: jsonvalue.Text(r["id"]), Before: r})
		}
	}
	return changes
}
