package constrained

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
	"github.com/ratebench/ratebench/sim/truths"
)

// A key is a kind of constraint on the command line. Unlike other keys, it may repeat.
type key struct {
	spec.Option
	parse func(value string) (Constraint, error)
}

func newKey(name, help string, parse func(string) (Constraint, error)) key {
	return key{spec.Option{Key: name, Help: help}, parse}
}

var (
	shapeKey = key{spec.Option{Key: "shape", Choices: shapeNames, Help: "the shape; like every constraint, it may be joined with any others"}, parseShape}

	lawKeys = []key{
		shapeKey,
		newKey("mode", "unimodal, with this mode", from(spec.ParseNumber, Mode)),
		newKey("mean", "bounds on the mean: 1..2, 1.., ..2, or one exact value", from(parseBounds, Mean)),
		newKey("variance", "bounds on the variance", from(parseBounds, Variance)),
		newKey("moment", "ORDER@BOUNDS on E X^ORDER, as in 2@..6.5", pair(parseOrder, parseBounds, Moment)),
		newKey("quantile", "LEVEL@BOUNDS on a quantile, as in 0.5@1..2", pair(spec.ParseNumber, parseBounds, Quantile)),
		newKey("cdf", "X@BOUNDS on the probability up to X, as in 1@0.6..", pair(spec.ParseNumber, parseBounds, CDF)),
		klKey, reverseKLKey, supKey,
		priorKey(Kolmogorov, "RADIUS@PRIOR on the Kolmogorov distance from a prior"),
	}
	klKey        = priorKey(KL, "RADIUS@PRIOR on KL(prior, estimate); the prior is a truth with ; for each comma, or masses such as 0.7_0.2_0.1")
	reverseKLKey = priorKey(ReverseKL, "RADIUS@PRIOR on KL(estimate, prior)")
	supKey       = priorKey(Sup, "RADIUS@PRIOR on the largest difference from a prior")

	cosineKeys = append(slices.Clip(lawKeys), newKey("fisher", "an upper bound on the Fisher information, ∫h′²/h", from(spec.ParseNumber, Fisher)))
	tableKeys  = []key{
		marginalKey(BinomialRows, RowLaw, "the probabilities of the rows, as in 0.5_0.3_0.2, or binomial"),
		marginalKey(BinomialColumns, ColumnLaw, "the same for the columns"),
		klKey, reverseKLKey, supKey,
	}
)

// Entries returns the estimators by their names on the command line.
func Entries() []spec.Entry[sim.Estimator] {
	return []spec.Entry[sim.Estimator]{
		entry("cosine", "maximum likelihood on a cosine basis, under constraints", cosineKeys, func(e *Cosine, given []Constraint) error {
			e.Given = given
			return require(e.Q != 0, "q must be at least 1")
		}),
		entry("pmf", "maximum likelihood for a discrete law, under constraints", lawKeys, func(e *PMF, given []Constraint) error {
			e.Given = given
			return nil
		}),
		entry("table", "maximum likelihood for a two-way table with known or binomial marginals", tableKeys, func(e *Table, given []Constraint) error {
			e.Given = given
			return nil
		}),
	}
}

// entry returns that of an estimator, with the keys of its fields and of its constraints.
func entry[E sim.Estimator](name, summary string, keys []key, finish func(*E, []Constraint) error) spec.Entry[sim.Estimator] {
	options := slices.Clone(spec.Options[E]())
	for _, k := range keys {
		options = append(options, k.Option)
	}
	return spec.Entry[sim.Estimator]{Name: name, Summary: summary, Options: options, Make: func(args []spec.Arg) (sim.Estimator, error) {
		var (
			own   []spec.Arg
			given []Constraint
			names []string
		)
		for _, o := range options {
			names = append(names, o.Key)
		}
		for _, a := range args {
			switch i := slices.Index(names, a.Key) - len(options) + len(keys); {
			case !slices.Contains(names, a.Key):
				return nil, spec.Unknown("key", a.Key, names)
			case i < 0:
				own = append(own, a)
			default:
				c, err := keys[i].parse(a.Value)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", a.Key, err)
				}
				given = append(given, c)
			}
		}
		e, err := spec.Decode[E](own)
		if err == nil {
			err = finish(&e, given)
		}
		return e, err
	}}
}

// canonical returns the constraints in one order, less those that repeat another,
// so that estimators of the same name do the same arithmetic.
func canonical(given []Constraint) []Constraint {
	same := func(a, b Constraint) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.value, b.value)) }
	list := slices.CompactFunc(slices.SortedFunc(slices.Values(given), same), func(a, b Constraint) bool { return same(a, b) == 0 })
	if slices.ContainsFunc(list, func(c Constraint) bool { return c.key == "mode" }) {
		list = slices.DeleteFunc(list, func(c Constraint) bool { return same(c, Unimodal) == 0 })
	}
	return list
}

// name returns the canonical name of an estimator with these constraints.
func name[E sim.Estimator](base string, e E, given []Constraint) string {
	var args []string
	if _, own, ok := strings.Cut(spec.Name(base, e), ":"); ok {
		args = strings.Split(own, ",")
	}
	for _, c := range canonical(given) {
		args = append(args, c.String())
	}
	slices.Sort(args)
	return strings.TrimSuffix(base+":"+strings.Join(args, ","), ":")
}

// checkGiven checks that each constraint is valid, and of one of the keys.
func checkGiven(given []Constraint, keys []key) error {
	for _, c := range given {
		switch {
		case c.impose == nil:
			return errors.New("the zero Constraint says nothing; use a constructor")
		case c.err != nil:
			return fmt.Errorf("%s: %w", c, c.err)
		case !slices.ContainsFunc(keys, func(k key) bool { return k.Key == c.key }):
			return fmt.Errorf("%s does not apply to this estimator", c)
		}
	}
	return nil
}

func from[A any](parse func(string) (A, error), build func(A) Constraint) func(string) (Constraint, error) {
	return func(value string) (Constraint, error) {
		a, err := parse(value)
		return build(a), err
	}
}

// pair reads A@B.
func pair[A, B any](first func(string) (A, error), second func(string) (B, error), build func(A, B) Constraint) func(string) (Constraint, error) {
	return func(value string) (Constraint, error) {
		left, right, ok := strings.Cut(value, "@")
		if !ok {
			return Constraint{}, fmt.Errorf("expected two parts joined by @, found %q", value)
		}
		a, errA := first(strings.TrimSpace(left))
		b, errB := second(strings.TrimSpace(right))
		return build(a, b), cmp.Or(errA, errB)
	}
}

var shapeNames = []string{"decreasing", "increasing", "unimodal"}

func parseShape(value string) (Constraint, error) {
	if i := slices.Index(shapeNames, value); i >= 0 {
		return []Constraint{Decreasing, Increasing, Unimodal}[i], nil
	}
	return Constraint{}, spec.Unknown("shape", value, shapeNames)
}

func parseOrder(text string) (int, error) {
	order, err := strconv.Atoi(text)
	return order, require(err == nil, fmt.Sprintf("%q is not a whole number", text))
}

func parseBounds(text string) (b Bounds, err error) {
	lo, hi, isRange := strings.Cut(text, "..")
	if !isRange {
		x, err := spec.ParseNumber(text)
		return Exactly(x), err
	}
	if strings.HasPrefix(hi, ".") {
		return b, fmt.Errorf("%q can be read in two ways; put a digit on both sides of a decimal point", text)
	}
	var errLo, errHi error
	if b = unbounded; lo != "" {
		b.Min, errLo = spec.ParseNumber(lo)
	}
	if hi != "" {
		b.Max, errHi = spec.ParseNumber(hi)
	}
	return b, cmp.Or(errLo, errHi)
}

func priorKey(d Distance, help string) key {
	parse := func(text string) (p prior, err error) {
		if strings.Trim(text, "0123456789./_eE+- ") == "" {
			p.masses, err = spec.ParseList(text)
		} else {
			p.law, err = truths.Parse(strings.ReplaceAll(text, ";", ","))
		}
		return p, err
	}
	return newKey(string(d), help, pair(spec.ParseNumber, parse, func(radius float64, p prior) Constraint {
		if p.law != nil {
			return Near(p.law, d, radius)
		}
		return NearMasses(p.masses, d, radius)
	}))
}

func marginalKey(binomial Constraint, known func(...float64) Constraint, help string) key {
	return newKey(binomial.key, help, func(value string) (Constraint, error) {
		if value == binomial.value {
			return binomial, nil
		}
		p, err := spec.ParseList(value)
		return known(p...), err
	})
}
