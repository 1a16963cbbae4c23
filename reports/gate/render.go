package gate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ratebench/ratebench/reports/junit"
	"github.com/ratebench/ratebench/reports/tables"
)

// Tables are cut at these numbers of rows. GitHub refuses a job summary over 1 MiB.
const (
	terminalRows = 40
	markdownRows = 200
)

var titles = map[Kind]string{
	Worse:     "Worse",
	Trouble:   "Failures, infinities and wild errors",
	Missing:   "Missing",
	Blind:     "Too few replicates",
	Verdict:   "Changed verdicts",
	Slope:     "Changed slopes",
	Slower:    "Slower",
	Better:    "Better",
	Unsettled: "Changed within noise, or by under 1%",
	Added:     "New",
}

// Headline gives the outcome in a few words.
func (c *Comparison) Headline() string {
	switch count := c.Regressions(); {
	case c.Unfinished > 0:
		return fmt.Sprintf("incomplete: %d errors are not computed yet", c.Unfinished)
	case count == 0 && c.blind():
		return "too few replicates to rule out a regression"
	case c.cells == 0:
		return "the runs have nothing in common that can be compared"
	case count == 0:
		return "no regression"
	case count == 1:
		return "1 regression"
	default:
		return fmt.Sprint(count, " regressions")
	}
}

// detectableAt returns the least growth of the errors that would have been caught
// nine times in ten: by the median test of a level, and by the hardest. It is +Inf
// where there are too few replicates.
func (c *Comparison) detectableAt(level int) (median, most float64) {
	// Quantiles are slow, and a level's tests have few different ones.
	known := map[float64]float64{}
	critical := func(t distuv.StudentsT, level float64) float64 {
		if t.Nu = math.Round(t.Nu); known[t.Nu] == 0 {
			known[t.Nu] = upperQuantile(t, level)
		}
		return known[t.Nu]
	}
	var shares []float64
	for _, n := range c.levels[level] {
		if n.cells > 0 {
			shares = append(shares, n.detectable(critical))
		}
	}
	if shares == nil {
		return math.Inf(1), math.Inf(1)
	}
	slices.Sort(shares)
	return shares[len(shares)/2], shares[len(shares)-1]
}

// summary returns the sentences that go with the headline.
func (c *Comparison) summary() []string {
	lines := slices.Clone(c.Notes[:min(len(c.Notes), terminalRows)])
	if c.blind() {
		lines = append(lines, "Give both runs more replicates, and the same seed.")
	}
	if len(c.levels[cellLevel]) == 0 {
		lines = append(lines, "Cells are matched by scenario, truth, noise, metric, size and the estimator's label, which label= sets.")
	}
	if c.cells == 0 {
		return lines
	}
	lines = append(lines, fmt.Sprintf("%d of %d fits changed. Cells compared: %d.", c.Changed, c.Fits, c.cells))
	if c.unmeasured == len(c.levels[cellLevel]) {
		return lines
	}
	span := func(level int) string {
		median, most := c.detectableAt(level)
		if detectableWords(median) == detectableWords(most) {
			return detectableWords(most)
		}
		return fmt.Sprintf("%s (at worst %s)", detectableWords(median), detectableWords(most))
	}
	text := fmt.Sprintf("Smallest detectable change: %s over all of an estimator's cells, and %s in one cell.", span(estimatorLevel), span(cellLevel))
	if strings.Contains(text, undetectable) {
		text += " It is " + undetectable + " for want of replicates."
	}
	return append(lines, text)
}

// undetectable stands for the smallest detectable change if there is none.
const undetectable = "unbounded"

func detectableWords(share float64) string {
	if math.IsInf(share, 0) {
		return undetectable
	}
	return strings.TrimPrefix(percent(share), "+")
}

func percent(share float64) string {
	switch {
	case math.IsInf(share, 0):
		return "+Inf"
	case math.Abs(share) < 0.0005:
		return "0.0%"
	case share >= 9:
		return fmt.Sprintf("×%.3g", share+1)
	}
	return fmt.Sprintf("%+.1f%%", 100*share)
}

func (c Change) String() string {
	return fmt.Sprintf("%s (%s to %s)", percent(c.Value), percent(c.Low), percent(c.High))
}

func (d Difference) measured() bool {
	return d.Kind == Worse || d.Kind == Better || d.Kind == Unsettled
}

// tables returns a table for each kind of difference, of at most limit rows.
func (c *Comparison) tables(limit int) (list []tables.Table) {
	for rest := c.Differences; len(rest) > 0; {
		count := slices.IndexFunc(rest, func(d Difference) bool { return d.Kind != rest[0].Kind })
		if count < 0 {
			count = len(rest)
		}
		t := tables.Table{Title: titles[rest[0].Kind], Columns: []tables.Column{
			{Name: "gate", Optional: true}, {Name: "scenario"}, {Name: "estimator", Wrap: 30}, {Name: "metric", Wrap: 30, Optional: true},
			{Name: "truth", Wrap: 30, Optional: true}, {Name: "n", Right: true, Optional: true},
			{Name: "error (95% interval)", Right: true, Optional: true}, {Name: "what", Wrap: 56},
		}}
		if count > limit {
			t.Title += fmt.Sprintf(" (the first %d of %d; JUnit has all)", limit, count)
		}
		for _, d := range rest[:min(count, limit)] {
			var gate, n, change string
			if d.Regression {
				gate = "FAIL"
			}
			if d.N > 0 {
				n = strconv.Itoa(d.N)
			}
			if d.measured() {
				if change = d.Change.String(); d.Truth == "" {
					d.Truth = "(all)"
				}
			}
			t.Rows = append(t.Rows, []string{gate, d.Scenario, d.Estimator, d.Metric, d.Truth, n, change, d.Words})
		}
		list, rest = append(list, t), rest[count:]
	}
	return list
}

// Text returns the comparison for a terminal, with the gravest news last.
func (c *Comparison) Text() []byte {
	list := c.tables(terminalRows)
	slices.Reverse(list)
	text := tables.Text(list...)
	if len(list) > 0 {
		text = append(text, '\n')
	}
	for _, line := range append(c.summary(), "Result: "+c.Headline()+".") {
		text = append(text, tables.Printable(line)+"\n"...)
	}
	return text
}

// Markdown returns the comparison as a page, such as a CI job's summary.
func (c *Comparison) Markdown() []byte {
	page := []byte("# ratebench compare: " + c.Headline() + "\n\n")
	for _, line := range c.summary() {
		page = append(page, "- "+tables.EscapeMarkdown(line)+"\n"...)
	}
	return append(page, tables.Markdown(c.tables(markdownRows)...)...)
}

// JUnit returns a file with a test case for each estimator and metric.
func (c *Comparison) JUnit() ([]byte, error) {
	cases := []junit.Case{{Suite: "compare", Name: "the runs can be compared", Lines: append([]string{c.Headline()}, c.summary()...)}}
	if c.Unfinished > 0 || c.cells == 0 {
		cases[0].Outcome = junit.Broken
	}
	index := map[Place]int{}
	caseOf := func(p Place) *junit.Case {
		if p.Truth, p.N = "", 0; index[p] == 0 {
			name := p.Estimator + ": " + p.Metric
			if p.Metric == "" {
				name += "time"
			}
			index[p], cases = len(cases), append(cases, junit.Case{Suite: p.Scenario, Name: name})
		}
		return &cases[index[p]]
	}
	for _, group := range c.levels[estimatorLevel] {
		caseOf(group.Place)
	}
	for _, regressions := range []bool{true, false} {
		for _, d := range c.Differences {
			if d.Regression != regressions {
				continue
			}
			k := caseOf(d.Place)
			if k.Lines = append(k.Lines, d.sentence()); regressions {
				k.Outcome = junit.Failed
			}
		}
	}
	return junit.Encode("ratebench compare", cases)
}

func (d Difference) sentence() string {
	text := titles[d.Kind]
	if d.Truth != "" {
		text += ", on " + d.Truth
	}
	if d.N > 0 {
		text += fmt.Sprint(" at n = ", d.N)
	}
	if text += ": "; d.measured() {
		text += d.Change.String() + "; "
	}
	return text + d.Words
}
