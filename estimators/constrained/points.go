package constrained

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ratebench/ratebench/sim/spec"
)

// Points is the support of a discrete law.
type Points []float64

// Integers returns the whole numbers from lo to hi. It stops at one more than a
// support may have.
func Integers(lo, hi int) (p Points) {
	for k := lo; k <= hi && len(p) <= maxSupport; k++ {
		p = append(p, float64(k))
	}
	return p
}

// String returns p as on the command line.
func (p Points) String() string {
	if len(p) > 1 && slices.Equal(p, Integers(int(p[0]), int(p[0])+len(p)-1)) {
		return Bounds{p[0], p[len(p)-1]}.String()
	}
	return spec.List(p).String()
}

func (p Points) check() error {
	if len(p) == 0 {
		return errors.New("the support must be given, as in support=0..9")
	}
	for i, x := range p {
		if !(math.Abs(x) < 1e100) || i > 0 && x <= p[i-1] {
			return errors.New("the support must ascend, between -1e100 and 1e100")
		}
	}
	if len(p) > maxSupport {
		return fmt.Errorf("the support may have at most %d points", maxSupport)
	}
	return nil
}

func init() {
	spec.Register(func(text string, _ []string) (Points, error) {
		if !strings.Contains(text, "..") {
			list, err := spec.ParseList(text)
			return Points(list), err
		}
		b, err := parseBounds(text)
		whole := func(x float64) bool { return x == math.Round(x) && math.Abs(x) < 1<<53 }
		if err != nil || !whole(b.Min) || !whole(b.Max) || b.Min > b.Max {
			return nil, fmt.Errorf("%q is not a range of whole numbers, such as 0..9", text)
		}
		return Integers(int(b.Min), int(b.Max)), nil
	})
}
