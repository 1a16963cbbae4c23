package truths

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

// Parse returns the truth that text names, or the reason why there is none.
// It reads the name of every truth made here, except those of [From].
//
//	normal:mu=1,sigma=2                  an entry of Families, with its keys
//	cauchy:from=-10,to=10                a truncation
//	uniform:from=2,to=5                  but these are the uniform law's bounds
//	2/3*normal + 1/3*gamma:shape=2       a mixture
//	(0.5*normal+0.5*laplace):from=0      parentheses group, and nest
func Parse(text string) (sim.Truth, error) {
	if err := checkNesting(text); err != nil {
		return nil, err
	}
	return parseSum(text, Families())
}

// maxNesting is how deep parentheses may go in a name.
const maxNesting = 32

func checkNesting(name string) error {
	depth := 0
	for _, c := range name {
		if depth += nesting(c); depth > maxNesting {
			return fmt.Errorf("truths are nested more than %d deep", maxNesting)
		}
	}
	return nil
}

// nesting returns the change in depth at c.
func nesting(c rune) int { return count(c == '(') - count(c == ')') }

// valid returns t, or its error.
func valid(t sim.Truth) (sim.Truth, error) {
	if err := asLaw(t).err; err != nil {
		return nil, err
	}
	return t, nil
}

// parseSum reads one truth, or weight*truth+weight*truth and so on.
func parseSum(text string, entries []spec.Entry[sim.Truth]) (sim.Truth, error) {
	terms, err := splitTerms(text)
	if err != nil {
		return nil, err
	}
	parts := make([]Part, len(terms))
	for i, term := range terms {
		weight, rest, weighted := strings.Cut(term, "*")
		if !weighted || strings.ContainsAny(weight, "(:") {
			if len(terms) == 1 {
				return parseOne(term, entries)
			}
			return nil, fmt.Errorf("each part of a mixture is weight*truth, as in 0.5*normal, but found %q", term)
		}
		if parts[i].Weight, err = spec.ParseNumber(strings.TrimSpace(weight)); err != nil {
			return nil, fmt.Errorf("weight: %w", err)
		}
		if parts[i].Truth, err = parseOne(strings.TrimSpace(rest), entries); err != nil {
			return nil, err
		}
	}
	return valid(Mixture(parts...))
}

// beforeSign matches text after which a plus belongs to a number.
var beforeSign = regexp.MustCompile(`([=/]\s*|[0-9.][eE])$`)

// splitTerms cuts text at each plus that is neither in parentheses nor in a number.
func splitTerms(text string) ([]string, error) {
	var terms []string
	depth, start := 0, 0
	for i, c := range text {
		if depth += nesting(c); depth < 0 {
			break
		}
		if c == '+' && depth == 0 && !beforeSign.MatchString(text[start:i]) {
			terms = append(terms, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	if depth != 0 {
		return nil, fmt.Errorf("unbalanced parentheses in %q", text)
	}
	return append(terms, strings.TrimSpace(text[start:])), nil
}

// parseOne reads name:keys or (sum):keys.
func parseOne(text string, entries []spec.Entry[sim.Truth]) (sim.Truth, error) {
	if text == "" {
		return nil, errors.New("expected a truth, such as normal, but found nothing")
	}
	if text[0] != '(' {
		return spec.Parse("truth", text, entries)
	}
	end, depth := 0, 0
	for i, c := range text {
		if depth += nesting(c); depth == 0 {
			end = i
			break
		}
	}
	t, err := parseSum(text[1:end], entries)
	if err != nil {
		return nil, err
	}
	stray, args, err := spec.Split(text[end+1:])
	if err != nil {
		return nil, err
	}
	if stray != "" {
		return nil, fmt.Errorf("unexpected %q after %s", stray, text[:end+1])
	}
	w, err := spec.Decode[window](args)
	if err != nil {
		return nil, err
	}
	return valid(w.truncate(t))
}
