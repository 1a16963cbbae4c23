package sim

import (
	"errors"
	"fmt"
)

// Unsupported returns an error that means "does not apply", as opposed to
// "failed". It matches errors.ErrUnsupported. A run refuses such a pairing
// before any work.
func Unsupported(format string, args ...any) error {
	return unsupported(fmt.Sprintf(format, args...))
}

type unsupported string

func (u unsupported) Error() string { return string(u) }

func (unsupported) Unwrap() error { return errors.ErrUnsupported }
