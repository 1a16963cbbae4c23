package catalog

import (
	"maps"

	"github.com/ratebench/ratebench/estimators/conformance"
	"github.com/ratebench/ratebench/sim/truths"
)

func init() {
	maps.Copy(variants, map[string]conformance.Claims{
		"logspline:knots=aic,spline=natural":                   equivariant,
		"logspline:knots=bic,from=0":                           scales,
		"logspline:knots=oracle,max=8,metric=ise":              equivariant,
		"logspline:knots=5,spline=cubic,from=0,to=40":          {},
		"logspline:at=1;2;5":                                   {},
		"rootsieve:dim=aic":                                    equivariant,
		"rootsieve:dim=bic":                                    equivariant,
		"rootsieve:dim=oracle,max=8":                           equivariant,
		"rootsieve:dim=6,center=3,scale=2":                     {},
		"convsieve:kernel=gaussian,h=heldout,score=likelihood": equivariant,
		"convsieve:kernel=laplace,score=leastsquares":          scales,
		"convsieve:h=oracle":                                   equivariant,
		"convsieve:kernel=laplace,h=0.5":                       shifts,
		"histsieve:h=auto":                                     scales,
		"histsieve:h=aic":                                      scales,
		"histsieve:h=bic":                                      scales,
		"histsieve:h=oracle":                                   scales,
		"histsieve:m=20":                                       {},

		// With noise.
		"rootsieve:max=5":               {Shift: true, Scale: true, Noise: truths.Normal(0, 0.5)},
		"rootsieve:dim=3":               {Shift: true, Scale: true, Noise: truths.Laplace(0, 0.4)},
		"histsieve":                     {Scale: true, Noise: truths.Normal(0, 0.5)},
		"histsieve:h=oracle,metric=ise": {Noise: truths.Laplace(0, 0.4)},
	})
}
