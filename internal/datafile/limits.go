package datafile

import (
	"fmt"

	"github.com/ratebench/ratebench/internal/memory"
)

// MaxBytes is the size of the largest file that is read.
const MaxBytes = 4 << 30

const (
	// bytesPerValue allows for the values as they are read, and for a fit to them.
	bytesPerValue = 128

	// bytesPerByte allows for the cells of text that is held to find its layout.
	bytesPerByte = 40
)

// checkMemory is memory.Check, but in tests.
var checkMemory = memory.Check

// CheckSize refuses a file of more than MaxBytes.
func CheckSize(bytes int64) error {
	if bytes > MaxBytes {
		return fmt.Errorf("it is larger than the limit of %d GiB; cut out the column, or take a sample", MaxBytes>>30)
	}
	return nil
}

func checkValues(count int) error {
	if err := checkMemory(float64(count) * bytesPerValue); err != nil {
		return fmt.Errorf("a fit to its first %d values already %w", count, err)
	}
	return nil
}

// checkHeld refuses too much text in one line, or in those that decide the layout.
func checkHeld(bytes int) error {
	if err := checkMemory(float64(bytes) * bytesPerByte); err != nil {
		return fmt.Errorf("its lines are too long, and splitting them %w; put one value on each line", err)
	}
	return nil
}
