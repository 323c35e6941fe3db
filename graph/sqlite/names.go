package sqlite

import (
	"database/sql"
	"strconv"
	"strings"

	"github.com/pivotmap/pivotmap/graph"
)

// names maps labels and relations to the codes that stand for them in one file.
// Codes start at 1, so a name that the file lacks matches no row.
type names map[string]int64

func readNames(tx *sql.Tx) (names, error) {
	n := names{}
	var name string
	var code int64
	err := eachRow(tx, "SELECT name, code FROM names", []any{&name, &code}, func() error {
		n[name] = code
		return nil
	})
	return n, err
}

// addMissing gives a code to every label and relation that has none yet.
func addMissing[T ~string](tx *sql.Tx, n names, wanted []T) error {
	for _, name := range wanted {
		if n[string(name)] != 0 {
			continue
		}
		var code int64
		if err := tx.QueryRow("INSERT INTO names (name) VALUES (?) RETURNING code", string(name)).Scan(&code); err != nil {
			return err
		}
		n[string(name)] = code
	}
	return nil
}

// list returns the labels' codes as an SQL list.
func (n names) list(labels []graph.Label) string {
	items := make([]string, len(labels))
	for i, label := range labels {
		items[i] = strconv.FormatInt(n[string(label)], 10)
	}
	return "(" + strings.Join(items, ",") + ")"
}

func (n names) byCode() map[int64]string {
	inverse := make(map[int64]string, len(n))
	for name, code := range n {
		inverse[code] = name
	}
	return inverse
}

// eachRow scans every row of a query into the same columns and calls visit.
func eachRow(tx *sql.Tx, query string, columns []any, visit func() error) error {
	rows, err := tx.Query(query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}
