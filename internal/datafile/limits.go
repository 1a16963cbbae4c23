package datafile

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/ratebench/ratebench/internal/memory"
)

// maxBytes is the size of the largest file that is read.
const maxBytes = 4 << 30

func checkSize(bytes int64) error {
	if bytes > maxBytes {
		return fmt.Errorf("it is larger than the limit of %d GiB; cut out the column, or take a sample", maxBytes>>30)
	}
	return nil
}

// checkMemory is memory.Check, but in tests.
var checkMemory = memory.Check

// checkHeld refuses too much text in one line, or in those that decide the layout.
func checkHeld(bytes int) error {
	const bytesPerByte = 40 // for the cells
	if err := checkMemory(float64(bytes) * bytesPerByte); err != nil {
		return fmt.Errorf("its lines are too long, and splitting them %w; put one value on each line", err)
	}
	return nil
}

func (o *Options) checkValues(count int) error {
	if err := o.Room(count); err != nil {
		return fmt.Errorf("a fit to its first %d values already %w", count, err)
	}
	return nil
}

// unread returns what is left of r, which is nothing unless r is a plain file.
func unread(r io.Reader) *io.SectionReader {
	if f, ok := r.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			at, _ := f.Seek(0, io.SeekCurrent) // a plain file can
			return io.NewSectionReader(f, at, info.Size()-at)
		}
	}
	return io.NewSectionReader(nil, 0, 0)
}

// survey refuses a large file that plainly has too many values, without reading
// it all. It counts those in a short piece of each of many equal stretches, and
// leaves a close call to the reading. A piece that is not plain rows counts for none.
func (t *table) survey(file *io.SectionReader) error {
	const pieces, pieceSize, doubt = 256, 8 << 10, 1.2
	stretch := file.Size() / pieces
	if stretch < pieceSize || t.Room(int(file.Size()/2)) == nil { // a value takes two bytes or more
		return nil
	}
	found := 0
	for k := range int64(pieces) {
		// Its first and last lines are cut.
		src := newSource(io.NewSectionReader(file, k*stretch+(stretch-pieceSize)/2, pieceSize), nil)
		src.physical()
		src.block, src.pending = src.block[:strings.LastIndexByte(src.block, '\n')+1], nil
		if c := t.try(src, 0); c != nil {
			found += len(c.values)
		}
	}
	values := float64(found) * float64(stretch) / pieceSize
	if t.Room(int(values/doubt)) == nil {
		return nil
	}
	return fmt.Errorf("a fit to its values, of which there are about %.2g, %w; take a sample", values, t.Room(int(values)))
}
