package tables

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A tabular must fit on a page of the article class, which is the narrowest in
// common use, and leave room for its caption. Lengths are in points.
const (
	pageWidth  = 345
	pageHeight = 440
	columnGap  = 8
)

// A texStyle is a way to set a sheet.
type texStyle struct {
	size     string
	em, line float64 // in points
	stacked  bool    // an uncertainty goes below its value
	narrow   bool    // names are broken into short lines
}

// texStyles lists them in the order of preference.
var texStyles = []texStyle{
	{`\small`, 9.25, 11, false, false}, {`\footnotesize`, 8.5, 9.5, false, false}, {`\small`, 9.25, 11, true, false}, {`\footnotesize`, 8.5, 9.5, true, false},
	{`\footnotesize`, 8.5, 9.5, false, true}, {`\footnotesize`, 8.5, 9.5, true, true},
}

// A tabular is the part of a grid that goes in one file.
type tabular struct {
	sheet
	texStyle
	name, caption string
}

// tabulars divides the grid among pages. Many truths at several sizes get a
// table for each size.
func (g grid) tabulars(name string) (all []tabular) {
	if len(g.lines) == 0 {
		return nil
	}
	if g.name != "" {
		name += "_" + g.name
	}
	if all = g.paginate(name); len(all) == 1 || len(g.contest.Panels) < 4 {
		return all
	}
	bySize := map[int][]line{}
	for _, l := range g.lines {
		bySize[l.n] = append(bySize[l.n], l)
	}
	if len(bySize) == 1 {
		return all
	}
	all = nil
	for _, n := range slices.Sorted(maps.Keys(bySize)) {
		g.lines = bySize[n]
		all = append(all, g.paginate(fmt.Sprintf("%s_n%d", name, n))...)
	}
	return all
}

func (g grid) paginate(name string) (all []tabular) {
	whole := g.layOut(mostColumns)
	sheets, style := whole.fit()
	caption := texName(g.title+whole.about) + ", with " + escapeLaTeX(g.note) + " in parentheses." + escapeLaTeX(legend(g.lines, "Bold"))
	caption = strings.ReplaceAll(caption, " at n = ", " at $n$~=~")
	for _, s := range sheets {
		for len(s.rows) > 0 {
			t := tabular{s, style, name, caption}
			t.rows = s.rows[:t.rowsOnPage()]
			all, s.rows = append(all, t), s.rows[len(t.rows):]
		}
	}
	for i := range all {
		if len(all) > 1 {
			all[i].name += fmt.Sprint("_part", i+1)
			all[i].caption += fmt.Sprintf(" Part %d of %d.", i+1, len(all))
		}
	}
	return all
}

// fit returns the fewest sheets that are narrow enough, and their style.
func (s sheet) fit() ([]sheet, texStyle) {
	for most := min(len(s.heads), 12); ; most-- {
		parts := s.split(most)
		for _, style := range texStyles {
			if !slices.ContainsFunc(parts, func(part sheet) bool { return tabular{sheet: part, texStyle: style}.width() > pageWidth }) {
				return parts, style
			}
		}
		if most == 1 {
			return parts, texStyles[len(texStyles)-1]
		}
	}
}

// wideName is the ems past which a name is broken in any style.
const wideName = 20

func (t tabular) stubLines(name string) []string {
	if t.narrow {
		return abridge(texLines(name, 10), 20)
	}
	return abridge(texLines(name, wideName), 12)
}

func (t tabular) headLines(k int) []string {
	if t.narrow {
		return abridge(texLines(t.heads[k], max(t.figureWidth(k), 5.6)), 22)
	}
	return abridge(texLines(t.heads[k], wideName), 12)
}

// figureWidth returns the ems of the k-th column's figures.
func (t tabular) figureWidth(k int) float64 {
	var value, spread float64
	for _, r := range t.rows {
		_, valueEms := r.figures[k].texValue(t.wholeDigits(k))
		_, spreadEms := r.figures[k].texSpread()
		value, spread = max(value, valueEms), max(spread, spreadEms)
	}
	if t.stacked || spread == 0 {
		return max(value, spread)
	}
	return value + 0.35 + spread
}

func (t tabular) width() float64 {
	widest := func(lines []string) (ems float64) {
		for _, line := range lines {
			ems = max(ems, texWidth(line))
		}
		return ems
	}
	ems := 0.0
	for k, name := range t.stubs {
		column := texWidth(name)
		for _, r := range t.rows {
			column = max(column, widest(t.stubLines(r.stub[k])))
		}
		ems += column + 0.35 // the indent of a name that runs on
	}
	for k := range t.heads {
		ems += max(t.figureWidth(k), widest(t.headLines(k)))
	}
	return ems*t.em + columnGap*float64(len(t.stubs)+len(t.heads)-1)
}

// startsBlock reports whether the i-th row is the first of a truth that has several.
func (t tabular) startsBlock(i int) bool { return i > 0 && len(t.stubs) > 1 && t.stub(i)[0] != "" }

// rowsOnPage returns how many rows fit. They end with a whole block, if one fits.
func (t tabular) rowsOnPage() int {
	head := 1
	for k := range t.heads {
		head = max(head, len(t.headLines(k)))
	}
	height, block := 20+t.line*float64(head), 0
	for i := range t.rows {
		if t.startsBlock(i) {
			height, block = height+5, i
		}
		if height += t.line * float64(len(t.lines(i))); height > pageHeight && i > 0 {
			return cmp.Or(block, i)
		}
	}
	return len(t.rows)
}

// lines returns the cells of each line that the i-th row takes.
func (t tabular) lines(i int) (lines [][]string) {
	set := func(line, column int, text string) {
		for len(lines) <= line {
			lines = append(lines, make([]string, len(t.stubs)+len(t.heads)))
		}
		lines[line][column] = text
	}
	for k, name := range t.stub(i) {
		for j, text := range t.stubLines(name) {
			if j > 0 {
				text = " " + text
			}
			set(j, k, strings.Replace(escapeLaTeX(text), " ", `\ `, min(j, 1)))
		}
	}
	for k, f := range t.rows[i].figures {
		value, _ := f.texValue(t.wholeDigits(k))
		spread, _ := f.texSpread()
		if k += len(t.stubs); t.stacked && spread != "" {
			set(1, k, spread)
		} else if spread != "" {
			value += " " + spread
		}
		set(0, k, value)
	}
	return lines
}

// wholeDigits returns the most digits before the point in the k-th column, to
// which its figures are padded so that their points line up.
func (t tabular) wholeDigits(k int) (digits int) {
	for _, r := range t.rows {
		if !r.summary {
			digits = max(digits, wholeDigits(r.figures[k].value))
		}
	}
	return digits
}

func wholeDigits(number string) int {
	number = strings.TrimPrefix(number, "-")
	return len(number) - len(strings.TrimLeft(number, "0123456789"))
}

func (t tabular) source() []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "%% Needs \\usepackage{booktabs}.\n%% \\caption{%s}\n{%s\\setlength{\\tabcolsep}{%dpt}%%\n\\begin{tabular}{@{}", t.caption, t.size, columnGap/2)
	var header []string
	for _, name := range t.stubs {
		align := "l"
		if name == "n" {
			name, align = "$n$", "r"
		}
		b.WriteString(align)
		header = append(header, strings.ToUpper(name[:1])+name[1:])
	}
	for k := range t.heads {
		lines := t.headLines(k)
		for i := range lines {
			lines[i] = escapeLaTeX(lines[i])
		}
		head := strings.Join(lines, `\\`)
		if size, ok := strings.CutPrefix(t.heads[k], "n = "); ok && len(lines) == 1 && wholeDigits(size) == len(size) {
			head = "$n$ = " + size
		} else if len(lines) > 1 {
			head = `\begin{tabular}[b]{@{}l@{}}` + head + `\end{tabular}`
		}
		header = append(header, head)
	}
	fmt.Fprintf(&b, "%s@{}}\n\\toprule\n%s \\\\\n\\midrule\n", strings.Repeat("l", len(t.heads)), strings.Join(header, " & "))
	for i, r := range t.rows {
		if i > 0 && r.summary && !t.rows[i-1].summary {
			b.WriteString("\\midrule\n")
		} else if t.startsBlock(i) {
			b.WriteString("\\addlinespace\n")
		}
		for _, cells := range t.lines(i) {
			b.WriteString(strings.Join(cells, " & ") + " \\\\\n")
		}
	}
	b.WriteString("\\bottomrule\n\\end{tabular}}%\n")
	return b.Bytes()
}
