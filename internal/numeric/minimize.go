package numeric

import "math"

// Minimize returns a local minimiser x of f between a and b, to within tol,
// and f(x), by Brent's method: parabolas through the three best points, and
// golden sections where they make too little progress. It never evaluates f
// at the ends, and takes a value of NaN for +Inf.
func Minimize(f func(float64) float64, a, b, tol float64) (x, fx float64) {
	a, b = min(a, b), max(a, b)
	first := probe(f, a+golden*(b-a))
	best := refine(f, a, b, [3]point{first, first, first}, tol)
	return best.x, best.y
}

// Scan evaluates f at steps+1 evenly spaced points from a to b > a, and
// refines the least of them as Minimize does, between its neighbours. So it
// finds the global minimum unless that lies in a dip narrower than a step.
// It returns exactly a or b if no point inside is found to be better.
func Scan(f func(float64) float64, a, b float64, steps int, tol float64) (x, fx float64) {
	steps = max(steps, 1)
	best := probe(f, a)
	left, right, previous, at := best, best, best, 0
	for i := 1; i <= steps; i++ {
		x := b
		if i < steps {
			x = a + (b-a)*float64(i)/float64(steps)
		}
		p := probe(f, x)
		if p.y < best.y {
			left, best, right, at = previous, p, p, i
		} else if i == at+1 {
			right = p
		}
		previous = p
	}
	best = refine(f, left.x, right.x, [3]point{best, left, right}, tol)
	return best.x, best.y
}

// golden is the shorter part of a golden section of the unit interval.
const golden = 0.3819660112501051

type point struct{ x, y float64 }

func probe(f func(float64) float64, x float64) point {
	y := f(x)
	if math.IsNaN(y) {
		y = math.Inf(1)
	}
	return point{x, y}
}

// refine runs Brent's iteration on [a, b] from three points, the best first.
func refine(f func(float64) float64, a, b float64, known [3]point, tol float64) point {
	best, second, third := known[0], known[1], known[2]
	if third.y < second.y {
		second, third = third, second
	}
	step, before := b-a, b-a
	// Golden sections alone exhaust the range of float64 in fewer rounds.
	for range 4000 {
		least := max(tol/2, 0x1p-51*math.Abs(best.x), 0x1p-1022)
		if !(max(best.x-a, b-best.x) > 2*least) {
			break
		}
		room := b - best.x
		if best.x-a > room {
			room = a - best.x
		}
		// Where there is no parabola, d is NaN and fails the test.
		r := (best.x - second.x) * (best.y - third.y)
		q := (best.x - third.x) * (best.y - second.y)
		d := ((best.x-third.x)*q - (best.x-second.x)*r) / (2 * (r - q))
		if u := best.x + d; math.Abs(d) < math.Abs(before)/2 && a < u && u < b {
			step, before = d, step
			if min(u-a, b-u) < 2*least {
				step = math.Copysign(least, room)
			}
		} else {
			step, before = golden*room, room
		}
		p := probe(f, best.x+math.Copysign(max(math.Abs(step), least), step))
		worse := p
		switch {
		case p.y < best.y:
			worse = best
			best, second, third = p, best, second
		case p.y <= second.y || second.x == best.x:
			second, third = p, second
		case p.y <= third.y || third.x == best.x || third.x == second.x:
			third = p
		}
		if worse.x < best.x {
			a = worse.x
		} else {
			b = worse.x
		}
	}
	return best
}
