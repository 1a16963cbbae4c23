// Package junit writes test results in the XML that CI servers display.
// Users' text stays text.
package junit

import (
	"encoding/xml"
	"strings"

	"github.com/ratebench/ratebench/reports/tables"
)

// An Outcome is how a case ended.
type Outcome int

const (
	Passed  Outcome = iota
	Skipped         // it was not settled
	Failed
	Broken // it could not be run to its end
)

// A Case is one test.
type Case struct {
	Suite, Name string
	Outcome     Outcome
	Lines       []string // the first is the message of a case that did not pass
}

type tally struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type document struct {
	XMLName xml.Name `xml:"testsuites"`
	tally
	Suites []*suite `xml:"testsuite"`
}

type suite struct {
	tally
	Cases []testCase `xml:"testcase"`
}

type testCase struct {
	Class   string  `xml:"classname,attr"`
	Name    string  `xml:"name,attr"`
	Failure *detail `xml:"failure"`
	Error   *detail `xml:"error"`
	Skipped *detail `xml:"skipped"`
	Output  string  `xml:"system-out,omitempty"`
}

type detail struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Encode returns a file of the cases, gathered by suite.
func Encode(name string, cases []Case) ([]byte, error) {
	all, suites := document{tally: tally{Name: name}}, map[string]*suite{}
	for _, c := range cases {
		s := suites[c.Suite]
		if s == nil {
			s = &suite{tally: tally{Name: tables.Printable(c.Suite)}}
			suites[c.Suite], all.Suites = s, append(all.Suites, s)
		}
		s.Cases = append(s.Cases, c.element())
		s.add(c.Outcome)
		all.add(c.Outcome)
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}

func (t *tally) add(o Outcome) {
	t.Tests++
	switch o {
	case Skipped:
		t.Skipped++
	case Failed:
		t.Failures++
	case Broken:
		t.Errors++
	}
}

func (c Case) element() testCase {
	lines := make([]string, max(len(c.Lines), 1))
	for i, line := range c.Lines {
		lines[i] = tables.Printable(line)
	}
	e := testCase{Class: tables.Printable(c.Suite), Name: tables.Printable(c.Name)}
	switch d := (&detail{lines[0], strings.Join(lines, "\n")}); c.Outcome {
	case Skipped:
		e.Skipped = d
	case Failed:
		e.Failure = d
	case Broken:
		e.Error = d
	default:
		e.Output = d.Text
	}
	return e
}
