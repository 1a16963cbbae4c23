package tables

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// methods returns LaTeX that says how the report's numbers were made: a paragraph
// for each design, and one for what they share.
func methods(r *reports.Report) []byte {
	var paragraphs []string
	all := designs(r.Request)
	for _, d := range all {
		paragraphs = append(paragraphs, d.words(all[0].name != all[len(all)-1].name))
	}
	var shared []string
	if slices.ContainsFunc(r.Contests, func(c *reports.Contest) bool { return len(c.Estimators) > 1 && !c.Panels[0].Derived() }) {
		shared = append(shared, "All estimators were fitted to the same samples, so comparisons are paired.",
			`Bold marks those not distinguishable from the one with the smallest error, by one-sided paired tests that allow for skewness, with a step-down Bonferroni correction that holds the chance of wrongly excluding any best estimator to 5\% for each truth and size.`,
			`Differences below 0.3\%, the accuracy of the numerical integration, exclude none.`)
	}
	if slices.ContainsFunc(r.Contests, func(c *reports.Contest) bool {
		return slices.ContainsFunc(c.Comparisons, func(m *reports.Comparison) bool { return reports.IsMedian(m.Statistic) })
	}) {
		shared = append(shared, "Where a table gives medians, their standard errors come from order statistics, and they are compared by a normal approximation to the logarithm of their ratio.")
	}
	var baselines []store.Named
	for _, c := range r.Contests {
		if c.Baseline.Name != "" {
			baselines = appendNew(baselines, c.Baseline)
		}
	}
	if baselines != nil {
		shared = append(shared, "Ratios are to the error of "+defined(baselines)+".", "Intervals for ratios of means are Fieller's, and are not corrected for multiplicity.")
	}
	shared = append(shared, trouble(r)...)
	var versions, builds []string
	for _, b := range r.Builds {
		versions, builds = appendNew(versions, b.Version), appendNew(builds, b.ID)
	}
	made := fmt.Sprintf("The simulation used seed %d", r.Seed)
	if len(builds) > 0 {
		made += fmt.Sprintf(" and ratebench version %s (build %s)", listed(versions), listed(builds))
	}
	shared = append(shared, made+".")
	for _, sentence := range scriptVersions(r) {
		shared = append(shared, texName(sentence))
	}
	separator := "\n\n"
	if len(paragraphs) == 1 {
		separator = "\n"
	}
	return []byte(strings.Join(append(paragraphs, strings.Join(shared, "\n")), separator) + "\n")
}

// trouble says what was left out of the numbers.
func trouble(r *reports.Report) (sentences []string) {
	var asked, failed, missing int
	for _, p := range r.Shown() {
		for _, c := range p.Curves {
			for _, cell := range c.Cells {
				if p.Truth.Name != sim.Worst {
					asked, failed, missing = asked+cell.Asked(), failed+cell.Failures, missing+cell.Missing
				}
			}
		}
	}
	if failed > 0 {
		sentences = append(sentences, fmt.Sprintf("Failed fits were not redrawn, and leave out %d of the %d errors.", failed, asked))
	}
	if missing > 0 {
		sentences = append(sentences, fmt.Sprintf("The run is incomplete: %d of the %d errors are missing.", missing, asked))
	}
	return sentences
}

// A design is a scenario, or several that differ in only one of their lists.
type design struct {
	name                       string
	truths, estimators, noises []store.Named
	metrics                    []string
	sizes                      []int
	replicates                 int
	counts                     bool
}

func designs(request []store.Scenario) (all []design) {
	for _, s := range request {
		d := design{name: s.Name, truths: s.Truths, estimators: s.Estimators, sizes: s.Sizes, replicates: s.Replicates, counts: s.Counts}
		if s.Noise.Name != "" {
			d.noises = []store.Named{s.Noise}
		}
		for _, m := range s.Metrics {
			if !m.InProfile {
				d.metrics = append(d.metrics, "the "+reports.MetricWords(m.Name))
			}
		}
		for _, p := range s.Profiles {
			d.metrics = append(d.metrics, fmt.Sprintf("the pointwise error at %d points (%s)", len(p.X), p.Name))
		}
		if len(all) == 0 || !all[len(all)-1].absorb(d) {
			all = append(all, d)
		}
	}
	return all
}

// absorb joins o to d, if their lists then still cross.
func (d *design) absorb(o design) bool {
	if d.name != o.name || d.replicates != o.replicates || d.counts != o.counts || !slices.Equal(d.sizes, o.sizes) ||
		!slices.Equal(d.metrics, o.metrics) || (d.noises == nil) != (o.noises == nil) {
		return false
	}
	switch truths, estimators, noises := slices.Equal(d.truths, o.truths), slices.Equal(d.estimators, o.estimators), slices.Equal(d.noises, o.noises); {
	case truths && estimators:
		d.noises = appendNew(d.noises, o.noises...)
	case truths && noises:
		d.estimators = appendNew(d.estimators, o.estimators...)
	case estimators && noises:
		d.truths = appendNew(d.truths, o.truths...)
	default:
		return false
	}
	return true
}

func (d design) words(named bool) string {
	sizes := make([]string, len(d.sizes))
	for i, n := range d.sizes {
		sizes[i] = strconv.Itoa(n)
	}
	text := "We"
	if named {
		text = "In the study " + texName(d.name) + ", we"
	}
	text += fmt.Sprintf(" drew %d %s of %s $n$~=~%s from %s %s.\n", d.replicates, plural(d.replicates, "sample", "independent samples (replicates)"),
		plural(len(sizes), "size", "each size"), listed(sizes), plural(len(d.truths), "the true distribution", fmt.Sprintf("each of %d true distributions:", len(d.truths))), defined(d.truths))
	if d.noises != nil {
		text += "Independent noise was added to each value, from " + plural(len(d.noises), "the known law ", "each of these known laws in turn: ") + defined(d.noises) + ".\n"
	}
	if d.counts {
		text += "The samples were drawn as counts in fine bins.\n"
	}
	return text + fmt.Sprintf("To each sample we fitted %s, and measured %s.", defined(d.estimators), listed(d.metrics))
}

// defined lists labels, each with its canonical name if that says more.
func defined(list []store.Named) string {
	items := make([]string, len(list))
	for i, n := range list {
		if items[i] = n.Label; !strings.HasPrefix(n.Label, n.Name+":") && strings.Replace(n.Label, ", ", ":", 1) != n.Name && n.Label != n.Name {
			items[i] += " (" + n.Name + ")"
		}
	}
	return listed(items)
}

// listed returns LaTeX for "a, b and c". Semicolons part items that have commas.
func listed(items []string) string {
	separator, last := ", ", " and "
	if len(items) > 2 && slices.ContainsFunc(items, func(s string) bool { return strings.Contains(s, ",") }) {
		separator, last = "; ", "; and "
	}
	var b strings.Builder
	for i, item := range items {
		if i > 0 {
			b.WriteString(plural(len(items)-i, last, separator))
		}
		b.WriteString(texName(item))
	}
	return b.String()
}

// texName escapes running text, and lets a line break inside a long word.
func texName(text string) string {
	words := strings.Split(text, " ")
	for i, word := range words {
		pieces := texLines(word, 10)
		for k := range pieces {
			pieces[k] = escapeLaTeX(pieces[k])
		}
		words[i] = strings.Join(pieces, `\allowbreak{}`)
	}
	return strings.Join(words, " ")
}

func plural(count int, one, several string) string {
	if count == 1 {
		return one
	}
	return several
}

func appendNew[T comparable](list []T, items ...T) []T {
	list = slices.Clip(list)
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// scriptVersions has a sentence for each of the report's external estimators.
func scriptVersions(r *reports.Report) (sentences []string) {
	for _, s := range r.Request {
		for _, e := range s.Estimators {
			code, ok := r.Scripts[e.Name]
			if !ok {
				continue
			}
			ran, before := e.Label+" ran in "+code.Interpreter, " with "
			for _, name := range slices.Sorted(maps.Keys(code.Packages)) {
				if code.Interpreter != "R "+code.Packages[name] { // R's own packages have its version
					ran, before = ran+before+name+" "+code.Packages[name], ", "
				}
			}
			sentences = appendNew(sentences, "The estimator "+ran+".")
		}
	}
	return sentences
}
