package catalog

import (
	"github.com/ratebench/ratebench/sim"
	"github.com/ratebench/ratebench/sim/spec"
)

func sieveEntries() []spec.Entry[sim.Estimator] { return nil }
