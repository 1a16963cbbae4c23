package datafile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A line is one record, which goes on over line breaks inside quotes.
type line struct {
	number int // from 1
	text   string
}

func (l line) isComment() bool {
	return l.text != "" && l.text[0] == '#' && (len(l.text) == 1 || strings.IndexByte(" \t#", l.text[1]) >= 0)
}

// A source cuts text into lines. encoding/csv would allocate for each, which
// doubles the time of a large file, and cannot split at runs of spaces.
type source struct {
	r       io.Reader
	buffer  []byte   // read, but short of a line break
	block   string   // whole lines
	pending []string // further blocks
	read    int64    // bytes so far
	done    bool
	number  int
	skip    [][2]int
	skipped tally
	err     error
}

const (
	blockSize       = 1 << 16
	mostQuotedLines = 200
)

func newSource(r io.Reader, skip [][2]int) *source {
	return &source{r: transform.NewReader(bufio.NewReaderSize(r, blockSize), unicode.BOMOverride(transform.Nop)), skip: skip}
}

// next returns the next line that is not to be skipped.
func (s *source) next() (line, bool) {
	text, ok := s.physical()
	for ok && slices.ContainsFunc(s.skip, func(r [2]int) bool { return r[0] <= s.number && s.number <= r[1] }) {
		s.skipped.add(s.number)
		text, ok = s.physical()
	}
	l := line{s.number, text}
	for ok && !l.isComment() && inQuotes(l.text) {
		if text, ok = s.physical(); s.err == nil && (!ok || s.number-l.number > mostQuotedLines) {
			s.err = fmt.Errorf("line %d opens a quotation mark that is never closed; close it, or leave the line out with --skip %[1]d", l.number)
			return l, false
		}
		l.text += "\n" + text
	}
	return l, ok
}

func (s *source) physical() (text string, ok bool) {
	for s.block == "" {
		if s.readAhead(1); len(s.pending) == 0 {
			return "", false
		}
		s.block, s.pending = s.pending[0], s.pending[1:]
	}
	s.number++
	end := strings.IndexByte(s.block, '\n')
	if end < 0 {
		text, s.block = s.block, ""
	} else {
		text, s.block = s.block[:end], s.block[end+1:]
	}
	return text, true
}

// readAhead reads until n blocks are pending, or to the end.
func (s *source) readAhead(n int) {
	for len(s.pending) < n && !s.done && s.err == nil {
		s.fill()
	}
}

// fill reads on, and makes a block of the lines that are complete.
func (s *source) fill() {
	old := len(s.buffer)
	s.buffer = slices.Grow(s.buffer, blockSize)[:old+blockSize]
	n, err := io.ReadFull(s.r, s.buffer[old:])
	s.buffer = s.buffer[:old+n]
	end := len(s.buffer)
	s.read += int64(n)
	switch s.err = cmp.Or(checkSize(s.read), checkHeld(end)); {
	case s.err != nil:
		return
	case bytes.IndexByte(s.buffer[old:], 0) >= 0:
		s.err = errors.New("it is not text; save it as CSV in UTF-8")
		return
	case err == io.EOF || err == io.ErrUnexpectedEOF:
		s.done = true
	case err != nil:
		s.err = err
		return
	default:
		// A last CR may be half of a CRLF.
		i := bytes.LastIndexAny(bytes.TrimSuffix(s.buffer[old:], []byte{'\r'}), "\r\n")
		if i < 0 {
			return
		}
		end = old + i + 1
	}
	if end > 0 {
		s.pending = append(s.pending, strings.ReplaceAll(strings.ReplaceAll(string(s.buffer[:end]), "\r\n", "\n"), "\r", "\n"))
	}
	s.buffer = append(s.buffer[:0], s.buffer[end:]...)
}

// inQuotes reports whether text ends inside a quoted cell.
func inQuotes(text string) (open bool) {
	if strings.Count(text, `"`)%2 == 0 {
		return false
	}
	for i := range len(text) {
		if text[i] == '"' {
			open = !open && (i == 0 || strings.IndexByte(",;\t| \"", text[i-1]) >= 0)
		}
	}
	return open
}

// none is the separator of a single column.
const none = 0

// split appends the cells of text to cells[:0], without quotes and surrounding
// space. It fails if a quotation mark closes in the middle of a cell.
func split(cells []string, text string, sep byte) (_ []string, ok bool) {
	cells = cells[:0]
	if sep == ' ' {
		text = strings.TrimSpace(text)
	}
	for {
		for text != "" && (text[0] == ' ' || sep == ' ' && text[0] == '\t') {
			text = text[1:]
		}
		var cell string
		quoted := text != "" && text[0] == '"'
		if quoted {
			if cell, text, ok = unquote(text); !ok {
				return cells, false
			}
		}
		end := -1
		if sep == ' ' {
			end = strings.IndexAny(text, " \t")
		} else if sep != none {
			end = strings.IndexByte(text, sep)
		}
		rest := text
		if end >= 0 {
			rest = text[:end]
		}
		if !quoted {
			cell = rest
		} else if strings.TrimSpace(rest) != "" {
			return cells, false
		}
		cells = append(cells, strings.TrimSpace(cell))
		if end < 0 {
			return cells, true
		}
		text = text[end+1:]
	}
}

// unquote returns the quoted cell that text begins with, and what follows it.
func unquote(text string) (cell, rest string, ok bool) {
	doubled := false
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] != '"':
		case i+1 < len(text) && text[i+1] == '"':
			i, doubled = i+1, true
		case doubled:
			return strings.ReplaceAll(text[1:i], `""`, `"`), text[i+1:], true
		default:
			return text[1:i], text[i+1:], true
		}
	}
	return "", "", false
}

// filled returns the number of cells up to the last that is not empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}
