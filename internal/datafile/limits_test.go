package datafile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// endless repeats its text for ever.
type endless string

func (e endless) Read(b []byte) (int, error) {
	return copy(b, strings.Repeat(string(e), max(len(b)/len(e), 1))), nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	full := errors.New("full")
	defer func(check func(float64) error) { checkMemory = check }(checkMemory)
	checkMemory = func(need float64) error { return map[bool]error{true: full}[need > 8e6] }
	for text, want := range map[string]string{"1\n": "values already", "1,": "lines are too long", strings.Repeat("1,", 511) + "1\n": "lines are too long"} {
		if _, err := Read(endless(text), Options{Room: func(n int) error { return checkMemory(128 * float64(n)) }}); !errors.Is(err, full) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.10q: %v", text, err)
		}
	}
}

func TestALargeFileIsRefusedUnreadButNeverWrongly(t *testing.T) {
	const room, full = 200_000, "there are about 6e+05"
	short, long := strings.Repeat("1.5\n", 5000), strings.Repeat("2.500000000000000001\r\n", 150_000)
	for name, c := range map[string]struct{ text, skip, want string }{
		"too many":          {text: strings.Repeat(short, 120), want: full},
		"long lines first":  {text: long[:22*2000] + strings.Repeat(short, 120), want: full},
		"a few too many":    {text: long + strings.Repeat(short, 11), want: "values already"},
		"short lines first": {text: short + long},
		"mostly missing":    {text: short + strings.Repeat("NA\n", 800_000)},
		"mostly skipped":    {text: strings.Repeat(short, 120), skip: "2000-599000"},
	} {
		path := filepath.Join(t.TempDir(), "data")
		if err := os.WriteFile(path, []byte(c.text), 0o666); err != nil {
			t.Fatal(err)
		}
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		_, err = Read(file, Options{Skip: strings.Fields(c.skip), Room: func(n int) error { return map[bool]error{true: io.ErrShortBuffer}[n > room] }})
		at, _ := file.Seek(0, io.SeekCurrent)
		file.Close()
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) || c.want == full && at > 4*blockSize {
			t.Errorf("%s: %v, after %d bytes", name, err, at)
		}
	}
}

func TestCodesForMissingValues(t *testing.T) {
	for text, code := range map[string]string{
		"1.5 -999 2 7": "-999", "-3 -999.0 2 7": "-999", "20000 -99 50 81000": "-99", "-9999 -999 1 2 7": "-9999", "20 999 31 45": "999",
		"20 99 31 99 45": "99", "0 -9 31 -9 45": "-9", "1 999.9 2 7": "999.9", "1 9.96921e36 2 7": "9.96921e+36", "1 -3.4028235e38 2 7": "-3.4028235e+38",
		// These belong with the rest, or are too common to doubt.
		"20 99 31 45": "", "3 -9 12 5": "", "120 999 870 430": "", "-999 -700 20 900": "", "1 998 2 7": "", "99 99 999 1": "", "1 1e12 2 7": "",
	} {
		file := strings.ReplaceAll(text, " ", "\n")
		_, err := Read(strings.NewReader(file), Options{})
		if (err != nil) != (code != "") || err != nil && !strings.Contains(err.Error(), "--missing "+code+",") {
			t.Errorf("%s: %v", text, err)
		}
		if data, err := Read(strings.NewReader(file), Options{KeepCodes: true}); err != nil || len(data.Values) != len(strings.Fields(text)) {
			t.Errorf("%s, kept: %v, %v", text, data, err)
		}
		if _, err := Read(strings.NewReader(file), Options{Missing: []string{code, "-999"}}); code != "" && err != nil {
			t.Errorf("%s, with the advice: %v", text, err)
		}
	}
}
