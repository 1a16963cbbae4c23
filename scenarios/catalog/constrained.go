package catalog

import (
	"github.com/ratebench/ratebench/estimators/constrained"
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

func constrainedEntries() []spec.Entry[sim.Estimator] { return constrained.Entries() }
