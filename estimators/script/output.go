package script

import (
	"fmt"
	"strings"
	"sync"
)

// kept is how many bytes of a script's output are shown.
const kept = 2000

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, b[max(len(b)-kept, 0):]...)
	t.text = t.text[max(len(t.text)-kept, 0):]
	return len(b), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return indent(t.text)
}

// A transcript keeps the start of what a file's processes print, and the last
// words of the first to crash.
type transcript struct {
	mu        sync.Mutex
	text      []byte
	dropped   int64
	lastWords string
}

func (t *transcript) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := min(len(b), kept-len(t.text))
	t.text, t.dropped = append(t.text, b[:n]...), t.dropped+int64(len(b)-n)
	return len(b), nil
}

func (t *transcript) crashed(output *tail) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lastWords == "" {
		t.lastWords = output.String()
	}
}

// notice returns what to tell the user, or "".
func (t *transcript) notice(file string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := indent(t.text)
	if text == "" {
		return ""
	}
	if t.dropped > 0 {
		text += fmt.Sprintf("\nand %d bytes more", t.dropped)
		if t.lastWords != "" {
			text += "; before it crashed:\n" + t.lastWords
		}
	}
	return file + " printed:\n" + text
}

// indent returns the lines that are not blank, set in.
func indent(text []byte) string {
	var lines []string
	for line := range strings.Lines(strings.ToValidUTF8(string(text), "?")) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, "  "+line)
		}
	}
	return strings.Join(lines, "\n")
}
