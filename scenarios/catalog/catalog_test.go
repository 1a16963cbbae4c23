package catalog

import (
	"strings"
	"testing"

	"github.com/ratebench/ratebench/estimators/conformance"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/truths"
)

var (
	equivariant = conformance.Claims{Shift: true, Scale: true}
	shifts      = conformance.Claims{Shift: true}
	scales      = conformance.Claims{Scale: true}
	counts      = conformance.Claims{Truth: truths.Binomial(9, 0.3)}
	coins       = conformance.Claims{Truth: truths.Bernoulli(0.3)}
)

// variants lists what is checked of each entry. Every choice of every key must appear.
var variants = map[string]conformance.Claims{
	"kde:kernel=gaussian,h=sj":             equivariant,
	"kde:kernel=laplace,h=normal":          equivariant,
	"kde:kernel=uniform,h=silverman":       equivariant,
	"kde:kernel=epanechnikov":              equivariant,
	"kde:kernel=flattop,h=0.7":             {Shift: true, Signed: true},
	"kde:h=0.8*n^-0.2":                     shifts,
	"kde:from=0,boundary=reflect":          scales,
	"kde:from=0,to=40,kernel=epanechnikov": {},
	"kde:from=0,kernel=uniform":            scales,
	"kde:from=0,kernel=flattop,h=1":        {Signed: true},
	"kde:from=0,to=40,kernel=flattop,h=1":  {Signed: true},
	"kde:h=lscv":                           equivariant,
	"kde:h=isj":                            equivariant,
	"kde:h=double":                         equivariant,
	"kde:h=heldout":                        equivariant,
	"kde:h=amise":                          equivariant,
	"kde:h=oracle":                         equivariant,
	"kde:h=oracle,metric=ise":              equivariant,
	"kde:from=0,boundary=linear":           {Scale: true, Signed: true, Mass: 0.05},
	"histogram:h=cv":                       scales,
	"histogram:h=cv,origin=range":          equivariant,
	"histogram:h=heldout":                  scales,
	"histogram:h=amise":                    scales,
	"histogram:h=oracle":                   scales,
	"histogram:h=wand":                     scales,
	"histogram:h=scott,origin=range":       equivariant,
	"histogram:h=fd":                       scales,
	"histogram:h=0.5,origin=0.1":           {},
	"mle:family=normal":                    equivariant,
	"mle:family=exponential":               scales,
	"mle:family=uniform":                   scales,
	"mle:family=poisson":                   counts,
	"mle:family=binomial,m=9":              counts,
	"mle:family=geometric":                 counts,
	"mle:family=bernoulli":                 coins,
	"leastsquares:family=normal":           equivariant,
	"leastsquares:family=exponential":      scales,
	"leastsquares:family=uniform":          scales,
	"leastsquares:family=poisson":          counts,
	"leastsquares:family=binomial,m=9":     counts,
	"leastsquares:family=geometric":        counts,
	"leastsquares:family=bernoulli":        coins,
	"moments:family=normal":                equivariant,
	"moments:family=exponential":           scales,
	"moments:family=uniform":               scales,
	"moments:family=poisson":               counts,
	"moments:family=binomial,m=9":          counts,
	"moments:family=geometric":             counts,
	"moments:family=bernoulli":             coins,
	"spacings:family=normal":               equivariant,
	"spacings:family=exponential":          scales,
	"spacings:family=uniform":              scales,
	"quantile:family=normal":               equivariant,
	"quantile:family=exponential":          scales,
	"quantile:family=uniform":              scales,
	"good:h=normal":                        equivariant,
	"good:h=silverman":                     equivariant,
	"good:h=sj":                            equivariant,
	"good:h=lscv":                          equivariant,
	"good:h=isj":                           equivariant,
	"good:h=double":                        equivariant,
	"good:h=heldout":                       equivariant,
	"good:h=amise":                         equivariant,
	"good:h=oracle":                        equivariant,
	"ecdf":                                 equivariant,

	"grenander":            scales,
	"convex":               scales,
	"logconcave":           equivariant,
	"monotone:h=normal":    scales,
	"monotone:h=silverman": scales,
	"monotone:h=sj":        scales,
	"monotone:h=lscv":      scales,
	"monotone:h=isj":       scales,
	"monotone:h=double":    scales,
	"monotone:h=heldout":   scales,
	"monotone:h=amise":     scales,
	"monotone:h=oracle":    scales,
	"unimodal:h=normal":    equivariant,
	"unimodal:h=silverman": equivariant,
	"unimodal:h=sj":        equivariant,
	"unimodal:h=lscv":      equivariant,
	"unimodal:h=isj":       equivariant,
	"unimodal:h=double":    equivariant,
	"unimodal:h=heldout":   equivariant,
	"unimodal:h=amise":     equivariant,
	"unimodal:h=oracle":    equivariant,
}

func TestEveryEstimatorConforms(t *testing.T) {
	checked := map[string]string{} // the variants of each entry, each ended by a comma
	for text, claims := range variants {
		name, _, _ := strings.Cut(text, ":")
		checked[name] += text + ","
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			e, err := Estimator(text)
			if err == nil {
				err = conformance.Check(e, claims)
			}
			if err != nil {
				t.Fatal(err)
			}
			if again, err := Estimator(e.Name()); err != nil || again.Name() != e.Name() {
				t.Errorf("the name %s does not read back (%v)", e.Name(), err)
			}
		})
	}
	for _, entry := range Estimators() {
		// Scripts need interpreters, and are checked in their own package.
		if checked[entry.Name] == "" && entry.Name != "r" && entry.Name != "python" {
			t.Errorf("%s is not checked", entry.Name)
		}
		for _, o := range entry.Options {
			for _, choice := range o.Choices {
				if !strings.Contains(checked[entry.Name], o.Key+"="+choice+",") {
					t.Errorf("%s:%s=%s is not checked", entry.Name, o.Key, choice)
				}
			}
		}
	}
}

func TestCanonicalNames(t *testing.T) {
	for text, want := range map[string]string{
		"kde:h=sj,kernel=gaussian":                                   "kde",
		"kde: kernel = laplace , h=1/2":                              "kde:h=0.5,kernel=laplace",
		"r:k=3,label==a_b & <i>50%</i>, | ../c,bw_2=SJ,file=./est.R": "r:bw_2=SJ,file=est.R,k=3",
		"kde:to=1e21,from=-0":                                        "kde:from=0,to=1e21",
		"histogram:origin=0.0,h=2*n^(-1/4)":                          "histogram:h=2*n^-0.25",
		"kde:label==a_b & <i>50%</i>, | ../c,h=.1":                   "kde:h=0.1",
	} {
		e, err := Estimator(text)
		if err != nil || e.Name() != want {
			t.Errorf("%s: %v, %v", text, e, err)
		}
		if label := e.(sim.LabeledEstimator).Label; label != text && label != "=a_b & <i>50%</i>, | ../c" {
			t.Errorf("%s has the label %q", text, label)
		}
	}
	for text, want := range map[string]sim.Metric{
		"kl:first=truth": metrics.KL, "pearson:first=estimate": metrics.ReversePearson, "l1:to=2,from=1": metrics.L1.Over(1, 2), "point:x=0": metrics.Point{},
	} {
		if m, err := Metric(text); err != nil || m.Name() != want.Name() {
			t.Errorf("%s: %v, %v", text, m, err)
		}
	}
}
