package cli

import (
	"context"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/sim/store"
)

const htmlName = "report.html"

// portray stores a typical estimate of each truth, for the page.
func (a *app) portray(ctx context.Context, plan *runners.Plan, dir *store.Dir, o output) error {
	return nil
}

func (a *app) htmlFiles(dir *store.Dir, r *reports.Report, all []tables.Table) ([]store.File, error) {
	return nil, nil
}
