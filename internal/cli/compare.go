package cli

import (
	"github.com/spf13/cobra"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/sim/store"
)

func (a *app) gateCommands() []*cobra.Command { return nil }

const junitName = "junit.xml"

func junitFiles(r *reports.Report, strict bool) ([]store.File, error) { return nil, nil }
