//go:build !linux

package runners

import "errors"

func processLimit() (uint64, error) { return 0, errors.ErrUnsupported }
