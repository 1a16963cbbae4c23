// Package self finds the running program.
package self

import (
	"os"
	"runtime"
)

// Path returns a path to the executable. On Linux it leads to the code that is
// running, even if the file has since been rebuilt or removed.
func Path() (string, error) {
	const running = "/proc/self/exe"
	if runtime.GOOS == "linux" {
		if _, err := os.Stat(running); err == nil {
			return running, nil
		}
	}
	return os.Executable()
}
