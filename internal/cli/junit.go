package cli

import (
	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/junit"
	"github.com/ratebench/ratebench/sim/store"
)

const junitName = "junit.xml"

func junitFiles(r *reports.Report, strict bool) ([]store.File, error) {
	data, err := junit.Encode("ratebench", junit.Of(r, strict))
	return []store.File{{Name: junitName, Data: data}}, err
}
