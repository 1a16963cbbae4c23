package catalog

import (
	"maps"

	"github.com/ratebench/ratebench/estimators/conformance"
	"github.com/ratebench/ratebench/internal/testenv"
	"github.com/ratebench/ratebench/sim/truths"
)

func init() {
	normal, laplace, skewed := truths.Normal(0, 0.8), truths.Laplace(0, 0.5), truths.Gamma(2, 2)
	// Each claim of equivariance costs two more searches at every size.
	long := testenv.Long()
	maps.Copy(variants, map[string]conformance.Claims{
		"em:steps=heldout":                               {Noise: normal, Shift: long, Scale: long},
		"em:steps=oracle":                                {Noise: normal, Shift: long},
		"em:steps=2*n^0.2,from=0":                        {Noise: laplace, Scale: true},
		"ems:h=heldout":                                  {Noise: normal, Shift: long},
		"ems:h=oracle":                                   {Noise: normal},
		"ems:h=0.3":                                      shifts,
		"nems:h=heldout,data=raw":                        {Noise: laplace, Shift: long, Scale: long},
		"nems:h=oracle,data=smoothed":                    {Noise: normal},
		"nems:h=0.4,from=0,to=40":                        {Noise: skewed},
		"gooddeconv:h=heldout":                           {Noise: normal, Shift: long, Scale: long},
		"gooddeconv:h=oracle,from=0":                     {Noise: normal},
		"gooddeconv:roughness=0.1":                       {Noise: skewed, Shift: long},
		"gooddeconv:h=n^-0.2":                            shifts,
		"fourier:kernel=sc,output=projected,h=capped":    {Noise: normal, Shift: true, Scale: true},
		"fourier:kernel=sc,output=raw,h=oracle":          {Noise: laplace, Shift: long, Scale: long, Signed: true},
		"fourier:kernel=sinc":                            {Noise: skewed, Shift: true, Scale: true},
		"fourier:kernel=sinc,output=clipped,from=0":      {Noise: normal},
		"fourier:kernel=tikhonov,output=clipped":         {Noise: laplace, Shift: true, Scale: true},
		"fourier:kernel=tikhonov,output=constrained,h=1": {Noise: normal, Shift: true},
		"fourier": equivariant,
	})
}
