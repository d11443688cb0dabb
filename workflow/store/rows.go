package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"time"
)

// collect runs a query and reads each row into the fields that targets points at.
func collect[T any](tx *sql.Tx, targets func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := tx.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(targets(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// list is collect in a transaction of its own.
func (s *Store) list[T any](targets func(*T) []any, query string, args ...any) (all []T, err error) {
	err = s.read(func(tx *sql.Tx) error {
		all, err = collect(tx, targets, query, args...)
		return err
	})
	return all, err
}

// alone is the target of a query for one column.
func alone[T any](value *T) []any { return []any{value} }

// blob is the column form of a JSON value, which is NULL where there is none.
func blob(value *json.RawMessage) *[]byte { return (*[]byte)(value) }

// millis is the column form of a time.
type millis time.Time

func now() millis { return millis(time.Now()) }

func (m millis) Value() (driver.Value, error) {
	if time.Time(m).IsZero() {
		return int64(0), nil
	}
	return time.Time(m).UnixMilli(), nil
}

func (m *millis) Scan(column any) error {
	if ms, _ := column.(int64); ms != 0 {
		*m = millis(time.UnixMilli(ms))
	}
	return nil
}
