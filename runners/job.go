package runners

import (
	"math"
	"sync/atomic"

	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/store"
)

// A job is the samples of one size from one truth, with all that is done to them.
type job struct {
	scenario   string
	model      sim.Model
	truthName  string
	noiseName  string
	n          int
	fits       []fit
	replicates int          // the most that any cell wants
	claimed    atomic.Int64 // replicates handed out so far
}

// newJob returns the job of a cell's samples, as yet without fits.
func (st *study) newJob(c store.Cell) *job {
	model := sim.Model{Truth: st.truths.byName[c.Truth], Noise: st.noises.byName[c.Noise], Counts: c.Counts}
	return &job{scenario: c.Scenario, model: model, truthName: c.Truth, noiseName: c.Noise, n: c.N}
}

// A fit is an estimator, with the metrics that measure it.
type fit struct {
	name      string
	estimator sim.Estimator
	measures  []measure
}

type measure struct {
	name   string
	metric sim.Metric
	wanted []bool // by replicate, from 0
}

func (m *measure) wants(replicate int) bool {
	return replicate <= len(m.wanted) && m.wanted[replicate-1]
}

func (f *fit) wants(replicate int) bool {
	for i := range f.measures {
		if f.measures[i].wants(replicate) {
			return true
		}
	}
	return false
}

// draws is a rough measure of one fit's time, in draws. From counts it grows as
// the number of bins does. Square roots round alike everywhere, and powers do not.
func draws(n int, counts bool) float64 {
	if counts {
		return float64(1000*math.Sqrt(math.Sqrt(float64(n)))) + 2000
	}
	return float64(n) + 2000
}

func (j *job) cost() int64 { return int64(draws(j.n, j.model.Counts)) }

// jobs returns the work that computes the wanted replicates, the largest
// samples first so that the run ends evenly.
func (p *Plan) jobs(wanted FitSet) []*job {
	var jobs []*job
	var j *job
	for _, c := range wanted.Cells() {
		st := p.studies[c.Scenario]
		if j == nil || j.n != c.N || j.scenario != c.Scenario || j.truthName != c.Truth || j.noiseName != c.Noise || j.model.Counts != c.Counts {
			j = st.newJob(c)
			jobs = append(jobs, j)
		}
		if len(j.fits) == 0 || j.fits[len(j.fits)-1].name != c.Estimator {
			j.fits = append(j.fits, fit{name: c.Estimator, estimator: st.estimators.byName[c.Estimator]})
		}
		f := &j.fits[len(j.fits)-1]
		f.measures = append(f.measures, measure{c.Metric, st.metrics.byName[c.Metric], wanted[c]})
		j.replicates = max(j.replicates, len(wanted[c]))
	}
	return jobs
}

// totalCost returns the cost of all the jobs' wanted fits.
func totalCost(jobs []*job) (cost int64) {
	for _, j := range jobs {
		for replicate := 1; replicate <= j.replicates; replicate++ {
			for i := range j.fits {
				if j.fits[i].wants(replicate) {
					cost += j.cost()
				}
			}
		}
	}
	return cost
}
