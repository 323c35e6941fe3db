// Package usage marks the errors that a user mends by changing the command line.
package usage

import (
	"errors"
	"fmt"
)

type mistake struct{ error }

// Errorf returns such an error.
func Errorf(format string, args ...any) error { return mistake{fmt.Errorf(format, args...)} }

// Is reports whether an error is one.
func Is(err error) bool { return errors.As(err, &mistake{}) }
