package tables

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/internal/filename"
	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/sim/store"
)

// LaTeXFolder holds the files that LaTeX returns.
const LaTeXFolder = "tex"

// LaTeX returns a booktabs tabular for each table, to be \input; methods.tex, a
// paragraph on how the numbers were made; and last report.tex, a document that
// includes them all with their captions.
func LaTeX(r *reports.Report, o Options) []store.File {
	files := []store.File{{Name: "methods.tex", Data: methods(r)}}
	document := []byte(texOpening)
	taken := filename.Taken{}
	for _, c := range r.Contests {
		errors := errorGrid(c)
		if o.Times {
			errors.addTimes()
		}
		grids := append([]grid{errors}, otherGrids(c)...)
		if c.Baseline.Name != "" {
			grids = append(grids, ratioGrid(c))
		}
		parts := []string{c.Panels[0].Scenario, c.Panels[0].Metric.Name}
		if c.Panels[0].Derived() && c.Panels[0].Profile == nil {
			parts = append(parts, "worst")
		}
		for _, g := range append(grids, slopeGrid(c)) {
			for _, t := range g.tabulars(filename.Slug(parts...)) {
				name := taken.Take(t.name)
				files = append(files, store.File{Name: name + ".tex", Data: t.source()})
				document = fmt.Appendf(document, "\n\\begin{table}[!htbp]\n\\centering\n\\caption{%s}\n\\label{tab:%s}\n\\smallskip\n\\input{\\here %[2]s.tex}\n\\end{table}\n", t.caption, name)
				if len(taken)%16 == 0 { // LaTeX can hold back only so many floats
					document = append(document, "\\clearpage\n"...)
				}
			}
		}
	}
	files = append(files, store.File{Name: "report.tex", Data: append(document, "\n\\end{document}\n"...)})
	for i := range files {
		files[i].Name = path.Join(LaTeXFolder, files[i].Name)
	}
	return files
}

const texOpening = `% Run pdflatex on this file, in its folder or in the one above.
\documentclass{article}
\usepackage{booktabs}
\IfFileExists{./methods.tex}{\def\here{}}{\def\here{tex/}}
\emergencystretch=12em
\hbadness=10000
\begin{document}

\section*{Methods}
\input{\here methods.tex}
`

// texValue returns the figure's value with its marks, and about how many ems they take.
func (f figure) texValue(digits int) (text string, ems float64) {
	if f.value == "" || f.value == "-" {
		return strings.Repeat(f.value, 2) + f.texMarks(), 3
	}
	pad := max(digits-wholeDigits(f.value), 0)
	if text, ems = texNumber(f.value, f.power); f.best {
		text, ems = `\textbf{`+strings.ReplaceAll(text, `$\times`, `\boldmath$\times`)+`}`, ems*1.16
	}
	if pad > 0 {
		text = `\phantom{` + strings.Repeat("0", pad) + `}` + text
	}
	marks := f.texMarks()
	return text + marks, ems + 0.5*float64(pad) + 0.3*float64(len(strings.ReplaceAll(marks, `\dagger`, ""))*4/5)
}

func (f figure) texMarks() (marks string) {
	if f.median {
		marks += `\dagger`
	}
	if f.doubtful {
		marks += "(?)"
	}
	if f.lacking > 0 {
		marks += fmt.Sprintf("[%d]", f.lacking)
	}
	if marks == "" {
		return ""
	}
	return "$^{" + marks + "}$"
}

// texSpread returns the figure's standard error or interval, if it has one.
func (f figure) texSpread() (text string, ems float64) {
	switch {
	case f.se != "":
		text, ems = texNumber(f.se, f.power)
	case f.low != "":
		low, lowEms := texNumber(f.low, 0)
		high, highEms := texNumber(f.high, 0)
		text, ems = low+`,\,`+high, lowEms+highEms+0.45
	default:
		return "", 0
	}
	return "(" + text + ")", ems + 0.8
}

// texNumber sets a number as Go writes it, times a power of ten.
func texNumber(number string, power int) (text string, ems float64) {
	if mantissa, exponent, ok := strings.Cut(number, "e"); ok {
		number = mantissa
		power, _ = strconv.Atoi(exponent) // FormatFloat wrote it
	}
	text = strings.NewReplacer("-", "$-$", "Inf", `$\infty$`, "µ", `$\mu$`).Replace(number)
	if ems = texWidth(number) + 0.4*float64(strings.Count(number, "-")); power != 0 {
		text, ems = fmt.Sprintf(`%s$\times10^{%d}$`, text, power), ems+2.3+0.5*float64(len(strconv.Itoa(power)))
	}
	return text, ems
}
