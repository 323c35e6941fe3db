// Package database runs an agent's SQL on an in-memory SQLite that cannot reach the disk.
// A database is a value, so keeping an old one is all that a restore needs.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// The limits on one call. MaxRows cuts a result short, and passing any other is an error.
const (
	MaxRows       = 50
	maxTime       = 2 * time.Second
	maxValueBytes = 32 << 10
	maxColumns    = 64
	// maxPages of 4 KiB each bound the whole database.
	maxPages = 256
)

// Image is a whole database, which is never changed. The zero value is an empty one.
type Image []byte

// Row maps column names to values.
type Row = map[string]any

// Outcome is what some statements did.
type Outcome struct {
	// Rows are those of the last statement that has columns. They are nil when none has.
	Rows []Row
	// Affected counts the rows that were inserted, updated or deleted.
	Affected int64
	// Read names the tables that were read, without SQLite's own.
	Read []string
	// After is the new database, or nil when no statement could have changed it.
	After Image
}

// driverConn is what the driver's connection offers beyond database/sql.
type driverConn interface {
	sqlite.AuthorizerRegisterer
	Serialize() ([]byte, error)
	Deserialize(image []byte) error
	ColumnInfo(query string) ([]sqlite.ColumnInfo, error)
}

// session is one short-lived connection.
type session struct {
	conn *sql.Conn
	// writes says that the statement being prepared changes something.
	writes bool
	read   []string
}

func (s *session) raw(use func(driverConn) error) error {
	return s.conn.Raw(func(conn any) error {
		full, ok := conn.(driverConn)
		if !ok {
			return errors.New("the SQLite driver cannot guard a connection")
		}
		return use(full)
	})
}

func (image Image) open(ctx context.Context, use func(*session) error) error {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return err
	}
	defer db.Close()
	s := &session{}
	if s.conn, err = db.Conn(ctx); err != nil {
		return err
	}
	defer s.conn.Close()
	if len(image) > 0 {
		if err := s.raw(func(c driverConn) error { return c.Deserialize(image) }); err != nil {
			return err
		}
	}
	if _, err := s.conn.ExecContext(ctx, fmt.Sprintf("PRAGMA temp_store = MEMORY; PRAGMA max_page_count = %d", maxPages)); err != nil {
		return err
	}
	for limit, value := range map[int]int{
		sqlite3.SQLITE_LIMIT_ATTACHED: 0, sqlite3.SQLITE_LIMIT_LENGTH: maxValueBytes,
		sqlite3.SQLITE_LIMIT_SQL_LENGTH: maxValueBytes, sqlite3.SQLITE_LIMIT_COLUMN: maxColumns,
	} {
		if _, err := sqlite.Limit(s.conn, limit, value); err != nil {
			return err
		}
	}
	if err := s.raw(func(c driverConn) error { return c.RegisterAuthorizer(s.authorize) }); err != nil {
		return err
	}
	return use(s)
}

// authorize allows only what stays within the main database, and notes what a statement does.
func (s *session) authorize(action sqlite.AuthorizerActionCode, first, second, schema, _ string) sqlite.AuthorizerReturnCode {
	allowed := true
	switch action {
	case sqlite.AuthSelect:
	case sqlite.AuthRead:
		if !strings.HasPrefix(first, "sqlite_") && !strings.HasPrefix(first, "pragma_") && !slices.Contains(s.read, first) {
			s.read = append(s.read, first)
		}
	case sqlite.AuthFunction:
		allowed = second != "load_extension" && second != "randomblob"
	case sqlite.AuthPragma:
		allowed = slices.Contains([]string{"table_info", "table_list", "index_list", "foreign_key_list", "page_count"}, strings.ToLower(first))
	case sqlite.AuthInsert, sqlite.AuthUpdate, sqlite.AuthDelete:
		// SQLite also asks about its own tables when it first meets a function such as pragma_table_info.
		s.writes = s.writes || !strings.HasPrefix(first, "sqlite_")
		allowed = schema != "temp" || strings.HasPrefix(first, "sqlite_")
	case sqlite.AuthCreateTable, sqlite.AuthCreateIndex, sqlite.AuthCreateView, sqlite.AuthAlterTable,
		sqlite.AuthDropTable, sqlite.AuthDropIndex, sqlite.AuthDropView, sqlite.AuthReindex:
		s.writes, allowed = true, schema != "temp"
	default:
		allowed = false
	}
	if allowed {
		return sqlite.AuthorizerOK
	}
	return sqlite.AuthorizerDeny
}

// Run carries out statements, all or none. The error is what a database would tell its client.
// Now, as "2030-03-14 09:30:00", stands in for the clock, so that results repeat.
func (image Image) Run(ctx context.Context, text, now string, readOnly bool) (out Outcome, err error) {
	statements := translate(text, now)
	if len(statements) == 0 {
		return out, errors.New("the query is empty")
	}
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	err = image.open(ctx, func(s *session) error {
		changed := false
		for _, statement := range statements {
			if err := s.run(ctx, statement, readOnly, &out); err != nil {
				return err
			}
			changed = changed || s.writes
		}
		if out.Read = s.read; !changed {
			return nil
		}
		if err := s.conn.QueryRowContext(ctx, "SELECT total_changes()").Scan(&out.Affected); err != nil {
			return err
		}
		return s.raw(func(c driverConn) (err error) {
			out.After, err = c.Serialize()
			return err
		})
	})
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return Outcome{}, errors.New("the statement timed out")
	default:
		return Outcome{}, errors.New(driverNoise.ReplaceAllString(err.Error(), ""))
	}
}

var (
	driverNoise = regexp.MustCompile(`^SQL logic error: | \(\d+\)$`)
	errReadOnly = errors.New("cannot change data in a read-only transaction")
)

func (s *session) run(ctx context.Context, statement string, readOnly bool, out *Outcome) error {
	s.writes = false
	switch {
	case sessionCommand.MatchString(statement):
		return nil
	case serverCommand.MatchString(statement) && readOnly:
		return errReadOnly
	case serverCommand.MatchString(statement):
		return nil
	case firstWord(statement) == "vacuum":
		return errors.New("not authorized")
	}
	var columns []sqlite.ColumnInfo
	err := s.raw(func(c driverConn) (err error) {
		columns, err = c.ColumnInfo(statement)
		return err
	})
	switch word := firstWord(statement); {
	case err != nil:
		return err
	case s.writes && readOnly:
		return errReadOnly
	case len(columns) == 0:
		_, err = s.conn.ExecContext(ctx, statement)
		return err
	case !s.writes && word != "pragma" && word != "explain":
		// The driver can interrupt a query only until its first row, so all the work must come before that.
		statement = fmt.Sprintf("WITH limited_ AS MATERIALIZED (SELECT * FROM (%s) LIMIT %d) SELECT * FROM limited_", statement, MaxRows)
	}
	out.Rows, err = s.query(ctx, statement, MaxRows)
	return err
}

// query returns up to most rows, or all when most is negative.
func (s *session) query(ctx context.Context, statement string, most int) ([]Row, error) {
	rows, err := s.conn.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	found, size := []Row{}, 0
	for len(found) != most && rows.Next() {
		values := make([]any, len(names))
		for i := range values {
			values[i] = &values[i]
		}
		if err := rows.Scan(values...); err != nil {
			return nil, err
		}
		row := Row{}
		for i, name := range names {
			row[name] = plain(values[i])
			text, _ := row[name].(string)
			size += len(text)
		}
		if found = append(found, row); size > maxPages<<12 {
			return nil, errors.New("the result is too large")
		}
	}
	return found, rows.Err()
}

// plain returns a value as decoded JSON would hold it.
func plain(value any) any {
	switch v := value.(type) {
	case []byte:
		return strings.ToValidUTF8(string(v), "?")
	case time.Time:
		return v.Format(time.DateTime)
	case float64:
		if v-v != 0 { // JSON has no infinity.
			return nil
		}
	}
	return value
}

// Tables returns every row of every table.
func (image Image) Tables(ctx context.Context) (map[string][]Row, error) {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	tables := map[string][]Row{}
	return tables, image.open(ctx, func(s *session) error {
		names, err := s.query(ctx, ListTables, -1)
		for i := 0; i < len(names) && err == nil; i++ {
			name, _ := names[i]["table_name"].(string)
			tables[name], err = s.query(ctx, `SELECT * FROM "`+strings.ReplaceAll(name, `"`, `""`)+`"`, -1)
		}
		return err
	})
}
