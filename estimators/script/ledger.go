package script

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/ratebench/ratebench/sim"
)

// A ledger records the code that the processes of a pool have loaded.
type ledger struct {
	mu          sync.Mutex
	path        string // of the script
	interpreter string
	packages    map[string]string // versions by name
	hashes      map[string]string // by key; "" for a directory that awaits hashing
	first       []string          // the keys that were loaded before any fit
	changed     error             // set once a file has been seen in two versions
}

// begin notes the script itself, before a process reads it, and returns its path.
func (l *ledger) begin(s source) (string, error) {
	path, err := s.path()
	if err != nil {
		return "", err
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("there is no file %s", s.file)
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a file", s.file)
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(path)) // as R does
	if err != nil {
		return "", err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.path == "" {
		l.path, l.packages, l.hashes = filepath.Join(dir, filepath.Base(path)), map[string]string{}, map[string]string{}
	}
	l.noteFile(l.path)
	return l.path, l.changed
}

// note records a worker's report, but for the files in its temporary directory.
// It fails if the code is not what other processes of the pool have run.
func (l *ledger) note(fields []string, temporary string) error {
	if len(fields)%3 != 0 {
		return errGarbled
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for triple := range slices.Chunk(fields, 3) {
		switch role, name, value := triple[0], triple[1], triple[2]; {
		case role == "interpreter":
			l.interpreter = name + " " + value
		case role == "package":
			if before, ok := l.packages[name]; ok && before != value {
				l.change(name)
			} else {
				l.packages[name] = value
			}
		case strings.Contains(name, filepath.Base(temporary)):
		case role == "file":
			l.noteFile(name)
		case role == "directory" && l.hashes[l.key(name)] == "":
			l.hashes[l.key(name)] = ""
		}
	}
	if l.first == nil {
		l.first = slices.Collect(maps.Keys(l.hashes))
	}
	return l.changed
}

func (l *ledger) noteFile(path string) {
	key, hash := l.key(path), hashPath(path)
	if before := l.hashes[key]; before == "" {
		l.hashes[key] = hash
	} else if before != hash {
		l.change(key)
	}
}

func (l *ledger) change(what string) {
	l.changed = transient{fmt.Errorf("%s changed during the run", what)}
}

// key returns a path from the script's directory if it lies within, so that the
// directory may move.
func (l *ledger) key(path string) string {
	if relative, err := filepath.Rel(filepath.Dir(l.path), path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(filepath.Clean(path))
}

// hash returns the recorded hash of a key, or else the present one.
func (l *ledger) hash(key string) string {
	if l.hashes[key] == "" {
		path := filepath.FromSlash(key)
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(l.path), path)
		}
		if _, loaded := l.hashes[key]; !loaded {
			return hashPath(path)
		}
		l.hashes[key] = hashPath(path)
	}
	return l.hashes[key]
}

func (l *ledger) describe(earlier sim.Provenance) sim.Provenance {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := sim.Provenance{Interpreter: l.interpreter, Packages: maps.Clone(l.packages), Files: map[string]string{}}
	for _, keys := range []map[string]string{l.hashes, earlier.Files} {
		for key := range keys {
			p.Files[key] = l.hash(key)
		}
	}
	var first []string
	for _, key := range l.first {
		first = append(first, p.Files[key])
	}
	slices.Sort(first)
	p.ID = fmt.Sprintf("%016x", xxhash.Sum64String(strings.Join(first, " ")))
	return p
}

// code lists the extensions of the files that make up a package.
var code = []string{".py", ".so", ".pyd", ".dll", ".dylib", ".r", ".rdb"}

// hashPath returns a hash of a file, or of the code in a package's directory.
// There a long file counts by its size and its start, as some have gigabytes.
func hashPath(path string) string {
	const longest = 1 << 20
	digest, buffer := xxhash.New(), make([]byte, 64<<10)
	add := func(path string, limit int64) error {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		info, err := f.Stat()
		if err == nil {
			fmt.Fprintln(digest, info.Size())
			_, err = io.CopyBuffer(digest, io.LimitReader(f, limit), buffer)
		}
		return err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case info.Mode().IsRegular():
		err = add(path, info.Size())
	case info.IsDir():
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return nil // nor can the script read it
			case entry.IsDir() && slices.Contains([]string{"__pycache__", "tests", "help"}, entry.Name()):
				return fs.SkipDir
			case !entry.IsDir() && slices.Contains(code, strings.ToLower(filepath.Ext(name))):
				fmt.Fprintln(digest, name, add(filepath.Join(path, name), longest) == nil)
			}
			return nil
		})
	}
	if err != nil {
		return "unreadable"
	}
	return fmt.Sprintf("%016x", digest.Sum64())
}
