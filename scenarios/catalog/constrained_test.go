package catalog

import (
	"maps"

	"github.com/ratebench/ratebench/estimators/conformance"
)

func init() {
	maps.Copy(variants, map[string]conformance.Claims{
		"cosine":                                             scales,
		"cosine:shape=decreasing":                            scales,
		"cosine:shape=increasing,q=2,growth=0.1":             scales,
		"cosine:shape=unimodal,q=3":                          scales,
		"cosine:lower=-1,upper=20,mean=2..4,fisher=1":        {},
		"cosine:upper=20,q=4,kl=0.5@gamma:shape=3;rate=0.5":  {},
		"pmf:support=0..9,shape=decreasing,quantile=0.5@..2": counts,
		"pmf:support=0..9,shape=increasing":                  counts,
		"pmf:support=0..9,shape=unimodal,sup=0.1@poisson":    counts,
		"pmf:support=0..9,variance=1..1.5":                   counts,
		"table:columns=5,rowlaw=0.9_0.1":                     counts,
		"table:columns=5,rowlaw=binomial,columnlaw=binomial": counts,
	})
}
