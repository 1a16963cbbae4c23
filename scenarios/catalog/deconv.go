package catalog

import (
	"github.com/ratebench/ratebench/estimators/deconv"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

func deconvEntries() []spec.Entry[sim.Estimator] {
	return []spec.Entry[sim.Estimator]{
		estimator[deconv.EM]("deconvolution by some steps of EM (2.5); needs noise"),
		estimator[deconv.EMS]("deconvolution by EM with a smoothing step (2.6)"),
		estimator[deconv.NEMS]("deconvolution by smoothed likelihood (2.9), also on smoothed data (2.17)"),
		estimator[deconv.Good]("deconvolution with Good's penalty (6.14), or within a roughness ball (6.13)"),
		estimator[deconv.Fourier]("deconvolution by dividing characteristic functions; also least squares (2.16)"),
	}
}
