package datafile

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/ratebench/ratebench/internal/testenv"
)

func Example() {
	data, _ := Read(strings.NewReader("town;snow\nErie;101,5\nUtica;NA\nOlean;1.064,2\n"), Options{})
	fmt.Println(data.Name, data.Values)
	fmt.Println(strings.Join(data.Notes, "\n"))
	// Output:
	// snow [101.5 1064.2]
	// read column 2 ("snow"), the only one with numeric data
	// skipped 1 missing value (line 3)
}

var readable = []struct {
	text   string
	o      Options
	values string
	note   string
}{
	{text: "1.5\n2\n-3e2\n+.5", values: "1.5 2 -300 0.5"},
	{text: "\ufeffx\r\n1.5\r\n2\r\n", values: "1.5 2"},
	{text: "x\r1.5\r2\r", values: "1.5 2"},
	{text: "\xff\xfex\x00\n\x001\x00\n\x002\x00", values: "1 2"},
	{text: "1 2.5  7\n", values: "1 2.5 7"},
	{text: "1,2,4", values: "1 2 4"},
	{text: "1.5, 2.5, NA, 7", values: "1.5 2.5 7", note: "1 missing value"},
	{text: "1,5 2,5 7", values: "1.5 2.5 7"},
	{text: "1 2 4\n4 5 6\n7 8\n", values: "1 2 4 4 5 6 7 8", note: "every number"},
	{text: "1.5\n2.5 3.5\n4\n9\n8\n", values: "1.5 2.5 3.5 4 9 8", note: "every number"},
	{text: "1 2\n7 4\n", o: Options{Column: "all"}, values: "1 2 7 4"},
	{text: "x\n1\n\n2\nNA\n#N/A\nnan\n\n\n", values: "1 2", note: "3 missing values (the first on line 5)"},
	{text: "x\n1\n\n\n2\n", values: "1 2", note: "2 empty rows (the first on line 3)"},
	{text: "NA\n1\n2\n", values: "1 2", note: "1 missing value (line 1)"},
	{text: "x\n1,5\n2\n−7,25\n", values: "1.5 2 -7.25", note: "one number"},
	{text: "\"1,5\"\n\"2,25\"\n", values: "1.5 2.25"},
	{text: "1,5\n2,25\n", o: Options{Decimal: "comma"}, values: "1.5 2.25"},
	{text: "1,234\n987\n", o: Options{Decimal: "point"}, values: "1234 987"},
	{text: "1,234\n987\n", o: Options{Decimal: "comma"}, values: "1.234 987"},
	{text: "x\n\"1,234\"\n\"2,345.5\"\n", values: "1234 2345.5"},
	{text: "x\n1 234,5\n2\u00a0345\n7\n", values: "1234.5 2345 7"},
	{text: "1.234\n2.345\n", values: "1.234 2.345"},
	{text: "1,5\n2,7\n", o: Options{Column: "2"}, values: "5 7"},
	{text: "a,b\n1,5\n2,7\n", o: Options{Column: "B"}, values: "5 7"},
	{text: "year;Snow Depth\n1990;1,5\n1991;2,234\n", o: Options{Column: "snow_depth"}, values: "1.5 2.234"},
	{text: "year x\n1990 1,5\n1991 2,5\n", o: Options{Column: "x"}, values: "1.5 2.5"},
	{text: "1990 1,5\n1991 2,5\n", o: Options{Column: "2"}, values: "1.5 2.5"},
	{text: "id x\n0 1\n1 100,5\n", o: Options{Column: "x"}, values: "1 100.5"},
	{text: "site,x\nSite 1,125\nSite 2,250\n", values: "125 250"},
	{text: "a\tb\nu v\t1.5\nw\t\nz\t3\n", values: "1.5 3", note: "1 missing value"},
	{text: "\"\",\"x\"\n\"1\",1.5\n\"2\",NA\n\"3\",4\n", values: "1.5 4"},
	{text: "\"\";\"x\"\n\"1\";1,5\n\"2\";4\n", values: "1.5 4"},
	{text: "\"x\"\n\"1\" 1.5\n\"2\" 4\n", values: "1.5 4"},
	{text: "\"x\" \"y\"\n\"1\" 1.5 7\n\"2\" 4 8\n", o: Options{Column: "x"}, values: "1.5 4"},
	{text: ",x\n0,1.5\n5,4\n", values: "1.5 4"},
	{text: ",0\n0,1.5\n1,4\n", values: "1.5 4"},
	{text: "x\n1\n\"\"\n2\n", values: "1 2", note: "1 missing value"},
	{text: "# a b\n1.5 2.5\n3.5 4.5\n", o: Options{Column: "b"}, values: "2.5 4.5"},
	{text: "Snow in Buffalo, 1910 to 1972\n\nx\n1.5\n2\n", values: "1.5 2", note: "1 line above the data"},
	{text: "Results\nx\n1.5\n2\n", values: "1.5 2", note: "above the data"},
	{text: "Dose 5\n1.5\n2\n", values: "1.5 2", note: "header"},
	{text: "Snow 1910\n1.5\n2\n", values: "1.5 2"},
	{text: "Report,,\nYear,2024,\n,,\nid,x,note\na,1.5,\"two\nlines, \"\"quoted\"\"\"\nb,2,5\" deep\nc,7,\nd,9,ok\n", o: Options{Column: "x"}, values: "1.5 2 7 9"},
	{text: "id,x\na,1.5\nb,2\n\nSource: a survey\n", values: "1.5 2", note: "below the data"},
	{text: "id,x\na,1.5\nb\nc,2\n", values: "1.5 2", note: "too few cells"},
	{text: "id,2023\n1,1.5\n2,4\n", o: Options{Column: "2023"}, values: "1.5 4", note: "header"},
	{text: "id,x\na,1\nb,4\nTotal,5\n", o: Options{Skip: []string{"4"}}, values: "1 4", note: "as asked"},
	{text: "id,x\na,1\nb,4\nTotal,5\n", o: Options{KeepTotals: true}, values: "1 4 5"},
	{text: "1\n2\n3\n4\n10\n", values: "1 2 3 4 10", note: "sum of the values"},
	{text: "1\nInf\n-999.0\n2\n", o: Options{Missing: []string{"inf", "-999"}}, values: "1 2", note: "2 missing values"},
	{text: "0\n1\n2\n", o: Options{Header: "yes"}, values: "1 2"},
}

func TestReadable(t *testing.T) {
	for _, c := range readable {
		data, err := Read(strings.NewReader(c.text), c.o)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if fmt.Sprint(data.Values) != "["+c.values+"]" || !strings.Contains(strings.Join(data.Notes, "\n"), c.note) {
			t.Errorf("%q: got %v %q, want [%s] %q", c.text, data.Values, data.Notes, c.values, c.note)
		}
	}
}

var refused = []struct {
	text string
	o    Options
	want string // parts of the message, between bars
}{
	{text: "", want: "no numbers"},
	{text: "x\n", want: "no numbers"},
	{text: "x\nNA\n", want: "no numbers"},
	{text: "0\n10.5\n11.5\n12.5\n", want: "line 1|pandas|--header"},
	{text: "0,1\n0.5,2.5\n1.5,3.0\n", o: Options{Column: "1"}, want: "line 1|pandas|--header"},
	{text: "name,x\nSmith, J,2.5\nLee,3.5\nWu,4\nAb,5\nCd,6\nEf,7\n", want: "line 2"},
	{text: "PK\x03\x04\x00", want: "not text"},
	{text: "1,234\n2,345\n", want: "line 1|ambiguous|--decimal comma|--column"},
	{text: "1,5\n2,5\n", want: "line 1|ambiguous"},
	{text: "1 234\n2 345\n", want: "line 1|ambiguous|--separator none"},
	{text: "x\n1,234\n987\n", want: "line 2|ambiguous|--decimal point"},
	{text: "x\n987\n1.234\n", want: "line 3|ambiguous"},
	{text: "a;x\nu;1.234\nv;2.345\n", want: "line 2|ambiguous"},
	{text: "1.5\n2.5\n1,234\n", want: "line 3|ambiguous"},
	{text: "x\n1.5\n2.5\n3,5\n", want: "line 2|line 4|decimal comma"},
	{text: "1.5\n", o: Options{Decimal: "comma"}, want: "line 1|--decimal"},
	{text: "a,b\n1.5,2\n3,4\n", want: `line 2|1 ("a"), 2 ("b")|--column`},
	{text: "year,share\n1990,5%\n1991,6%\n", want: "2 numeric columns"},
	{text: "1.5 2\n3 4\n", want: "line 1|--column all"},
	{text: "a,b\n1.5,2\n", o: Options{Column: "c"}, want: `"c"|1 ("a")`},
	{text: "a,b\n1.5,2\n", o: Options{Column: "3"}, want: "no column 3"},
	{text: "x,x\n1.5,2\n", o: Options{Column: "x"}, want: "several columns"},
	{text: "id,x\na,1\nb,4\nTotal:,5\n", want: "line 4|totals|--skip 4|--keep-totals"},
	{text: "x\n1.5\n2\n3\n4\n5\n15.5\n", want: "line 7|sum|--skip 7"},
	{text: "1\n2\nabc\n4\n", want: `line 3|"abc"|--skip 3|--missing "abc"`},
	{text: "1990,about 1.5\n1991,2.5\n1992,3.5\n", o: Options{Column: "2"}, want: "line 1|not a number"},
	{text: "1\n2\nabc\n", want: "line 3"},
	{text: "x\nabc\n1\n2\n", want: "line 2"},
	{text: "snow depth\nabout 1.5\n1\n2\n", want: "line 2"},
	{text: "1\n\nsecond batch\n4\n", want: "line 3"},
	{text: "x\nInf\n1\n", want: "line 2|not finite"},
	{text: "-inf\n1\n", want: "line 1|not finite"},
	{text: "1\n1e999\n", want: "line 2|not finite"},
	{text: "1\n0x1p3\n", want: "line 2"},
	{text: "1\n1_0\n", want: "line 2"},
	{text: "<5\n7\n8\n", want: "line 1"},
	{text: "x\n#DIV/0!\n7\n8\n", want: "line 2"},
	{text: "$1,234\n$2,345\n", want: "line 1|not a number"},
	{text: "12,5%\n13,5%\n", want: "line 1|not a number"},
	{text: "1.5 kg\n300 g\n", want: "line 1|--column 1"},
	{text: "Site 1,125\nSite 2,250\n", want: "line 1|--separator"},
	{text: "id,x\na,1.5\nb,1,234.5\nc,2\n", want: "line 3|3 cells"},
	{text: "id,x\na,1\n\"b,2\nc,3\n", want: "line 3|quotation"},
	{text: "id,2023\na,1\nb,2\nc,3\nd,4\ne,5\n", want: "line 1|--header yes"},
	{text: "[1.5, 2.5, 3.5]", want: "line 1"},
	{text: strings.Repeat("1.5\n", 2000) + "2 3\n", want: "line 2001"},
	{text: "1", o: Options{Skip: []string{"3-1"}}, want: "--skip"},
	{text: "1", o: Options{Decimal: "dot"}, want: "point, comma"},
}

func TestRefused(t *testing.T) {
	for _, c := range refused {
		data, err := Read(strings.NewReader(c.text), c.o)
		if err == nil {
			t.Errorf("%.60q: read %.60s", c.text, fmt.Sprint(data))
		} else if !all(strings.Split(c.want, "|"), func(s string) bool { return strings.Contains(err.Error(), s) }) {
			t.Errorf("%.60q: got %q, want %s", c.text, err, c.want)
		}
	}
}

// Whatever the dialect, the values come back bit for bit, or are refused as ambiguous.
func TestRoundTrip(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-1e6, 1e6), 2, 30).Draw(t, "values")
		sep := rapid.SampledFrom([]string{",", ";", "\t", " ", "|"}).Draw(t, "separator")
		mark := rapid.SampledFrom([]string{".", ","}).Draw(t, "mark")
		end := rapid.SampledFrom([]string{"\n", "\r\n", "\r", "\n\n"}).Draw(t, "end")
		text := rapid.SampledFrom([]string{"", "\ufeff", "A title, of 1910" + end}).Draw(t, "start") + "id" + sep + "Value" + end
		for i, v := range values {
			cell := strings.Replace(strconv.FormatFloat(v, 'g', -1, 64), ".", mark, 1)
			if mark == sep || rapid.Bool().Draw(t, "quoted") {
				cell = `"` + cell + `"`
			}
			text += strconv.Itoa(i) + sep + cell + end
		}
		data, err := Read(strings.NewReader(text), Options{Column: "value", KeepTotals: true})
		if err != nil && !strings.Contains(err.Error(), "ambiguous: its") || err == nil && !slices.Equal(data.Values, values) {
			t.Fatalf("%q: got %v and error %v", text, data, err)
		}
	})
}

func TestDecimalsRoundAsStrconvDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	texts := []string{"9007199254740993.0", "9007199254740995.0", "4503599627370496.5", "4503599627370497.5", "-0.0", "0.000000000000000000000000001"}
	for range 200_000 {
		digits := strings.Repeat("0", rng.IntN(10)) + strconv.FormatUint(rng.Uint64()>>rng.IntN(64), 10)
		mark := rng.IntN(len(digits))
		texts = append(texts, digits[:mark]+"."+digits[mark:])
	}
	for _, text := range texts {
		want, _ := strconv.ParseFloat(text, 64)
		if got, _, ok := parse(text); !ok || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%s gives %v, want %v", text, got, want)
		}
	}
}

// large returns n values, each written by format from its number and itself.
func large(n int, header, format string) ([]byte, []float64) {
	rng, file := rand.New(rand.NewPCG(1, 2)), []byte(header)
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.NormFloat64()
		file = fmt.Appendf(file, format, i+1, values[i])
	}
	return file, values
}

func TestAcrossBlocks(t *testing.T) {
	for _, format := range []string{"%[2]v\r\n", "%[2]v\r", "%[2]v "} {
		file, values := large(50_000, "", format)
		data, err := Read(iotest.HalfReader(bytes.NewReader(file)), Options{})
		if err != nil || !slices.Equal(data.Values, values) || len(data.Notes) > 0 {
			t.Errorf("%q: the values or notes are wrong, with error %v", format, err)
		}
	}
}

// Blocks are read in parallel; what is odd in one must be handled as in a small file.
func TestOddRowsInALargeFile(t *testing.T) {
	const n = 60_000
	text, want := []byte("note,x\n"), []float64(nil)
	for i := range n {
		switch {
		case i%1000 == 999:
			text = append(text, "a,NA\n"...)
		case i == 30_000:
			text = append(text, "\n"...)
		case i > 40_000: // some of these straddle blocks
			text, want = fmt.Appendf(text, "\"a\nb,1\nc\",%d\n", i), append(want, float64(i))
		default:
			text, want = fmt.Appendf(text, "a,\"%d,%03d\"\n", 1+i/1000, i%1000), append(want, float64(i+1000))
		}
	}
	data, err := Read(bytes.NewReader(text), Options{Decimal: "point"})
	if err != nil || !slices.Equal(data.Values, want) {
		t.Fatalf("the values are wrong, with error %v", err)
	}
	if notes := strings.Join(data.Notes, "; "); !strings.HasSuffix(notes, "60 missing values (the first on line 1001); skipped 1 empty row (line 30002)") {
		t.Error(notes)
	}
	text = bytes.Replace(text, []byte(`"21,000"`), []byte("oops"), 1)
	if _, err := Read(bytes.NewReader(text), Options{Decimal: "point"}); err == nil || !strings.HasPrefix(err.Error(), "line 20002:") {
		t.Errorf("got error %v", err)
	}
}

func BenchmarkRead(b *testing.B) {
	const n = 200_000
	for name, c := range map[string][2]string{"bare": {"", "%[2]v\n"}, "R": {"\"\",\"x\"\n", "\"%d\",%.15g\n"}} {
		file, _ := large(n, c[0], c[1])
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Read(bytes.NewReader(file), Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/n, "ns/value")
		})
	}
}

// FuzzRead checks that any file gives finite values or an error, and that the
// kind of line ending changes neither.
func FuzzRead(f *testing.F) {
	for _, c := range readable {
		f.Add(c.text, c.o.Column, uint8(0))
	}
	for i, c := range refused {
		f.Add(c.text[:min(len(c.text), 100)], c.o.Column, uint8(i))
	}
	f.Fuzz(func(t *testing.T, text, column string, flags uint8) {
		o := Options{
			Column: column, Header: []string{"", "yes", "no"}[flags%3], Decimal: []string{"", "point", "comma"}[flags/3%3],
			Separator: []string{"", "", "", "space", "none", "comma"}[flags/9%6],
		}
		data, err := Read(strings.NewReader(text), o)
		if err != nil {
			return
		}
		if len(data.Values) == 0 || !all(data.Values, func(v float64) bool { return !math.IsNaN(v - v) }) {
			t.Fatalf("got %v", data.Values)
		}
		if !strings.Contains(text, "\r") && text[0] < 0xfe {
			again, err := Read(strings.NewReader(strings.ReplaceAll(text, "\n", "\r\n")), o)
			if err != nil || !slices.Equal(again.Values, data.Values) {
				t.Fatalf("with CRLF, %v became %v and error %v", data, again, err)
			}
		}
	})
}
