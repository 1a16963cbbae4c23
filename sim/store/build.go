package store

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sync/errgroup"

	"github.com/ratebench/ratebench/internal/self"
)

// A Build identifies the program that computed some fits, and where it ran.
type Build struct {
	ID      string `json:"id"` // a hash of the executable
	Version string `json:"version"`
	Go      string `json:"go"`
	OS      string `json:"os"`
	Arch    string `json:"arch"`
	Level   string `json:"level,omitempty"` // GOAMD64 or GOARM64
	CPU     string `json:"cpu"`
	FMA     bool   `json:"fma"` // whether the processor has it, which changes last bits
}

// Version returns the version of ratebench in this program.
func Version() string {
	const module = "github.com/ratebench/ratebench"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Replace == nil && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
}

// ThisBuild describes the running program.
func ThisBuild() (Build, error) { return thisBuild() }

var thisBuild = sync.OnceValues(func() (Build, error) {
	b := Build{
		Version: Version(), Go: runtime.Version(), OS: runtime.GOOS, Arch: runtime.GOARCH,
		CPU: cpuid.CPU.BrandName, FMA: runtime.GOARCH == "arm64" || cpuid.CPU.Has(cpuid.FMA3),
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "GOAMD64" || s.Key == "GOARM64" {
				b.Level = s.Value
			}
		}
	}
	var err error
	if b.ID, err = hashExecutable(); err != nil {
		return b, fmt.Errorf("cannot identify this program, to keep its results apart from other code's: %w", err)
	}
	return b, nil
})

func hashExecutable() (string, error) {
	path, err := self.Path()
	if err != nil {
		return "", err
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	stat, err := f.Stat()
	if err != nil {
		return "", err
	}
	// This is much of a short run's time, so two cores take half each.
	var group errgroup.Group
	halves, size := [2]*xxhash.Digest{xxhash.New(), xxhash.New()}, (stat.Size()+1)/2
	for i, half := range halves {
		group.Go(func() error {
			_, err := io.CopyBuffer(half, io.NewSectionReader(f, int64(i)*size, size), make([]byte, 128<<10))
			return err
		})
	}
	err = group.Wait()
	return fmt.Sprintf("%016x", xxhash.Sum64(halves[1].Sum(halves[0].Sum(nil)))), err
}
