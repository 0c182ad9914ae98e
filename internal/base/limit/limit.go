// Package limit marks the errors for passing one of this program's own bounds. Puppet may well succeed
// where one is returned, so it leaves a node uncertain rather than broken.
package limit

import (
	"errors"
	"fmt"
)

// ErrPassed is what errors.Is finds in every such error.
var ErrPassed = errors.New("past a limit")

type passed struct{ error }

func (passed) Is(target error) bool { return target == ErrPassed }

// Errorf is fmt.Errorf for a bound that was passed.
func Errorf(format string, args ...any) error { return passed{fmt.Errorf(format, args...)} }

// Passed reports whether err is for a bound that was passed.
func Passed(err error) bool { return errors.Is(err, ErrPassed) }
