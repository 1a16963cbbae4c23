package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/ratebench/ratebench/reports"
	"github.com/ratebench/ratebench/reports/tables"
	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/scenarios/catalog"
	"github.com/ratebench/ratebench/sim/metrics"
	"github.com/ratebench/ratebench/sim/spec"
	"github.com/ratebench/ratebench/sim/truths"
)

func (a *app) listCommand() *cobra.Command {
	kinds := []string{"scenarios", "truths", "estimators", "metrics"}
	return &cobra.Command{
		Use:     "list [" + strings.Join(kinds, "|") + "]",
		Short:   "List what can be named, with options, defaults and sources",
		Example: a.examples("bench list\nbench list estimators"),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				args = kinds
			}
			var sections []string
			for _, kind := range args {
				var b bytes.Buffer
				switch kind {
				case "scenarios":
					if err := a.listScenarios(&b); err != nil {
						return err
					}
				case "truths":
					listEntries(&b, "Truths. Each also takes label=, and from= and to= to truncate it. 0.7*normal+0.3*gamma:shape=2 mixes.", truths.Families(), truthKind.beyondCatalog(a.own), "from", "to")
				case "estimators":
					listEntries(&b, "Estimators. Each also takes label=.", catalog.Estimators(), estimatorKind.beyondCatalog(a.own))
				case "metrics":
					listEntries(&b, "Metrics.", metrics.Entries(), metricKind.beyondCatalog(a.own))
				default:
					return spec.Unknown("kind", kind, kinds)
				}
				sections = append(sections, b.String())
			}
			_, err := fmt.Fprint(a.stdout, strings.Join(sections, "\n"))
			return err
		},
	}
}

// listEntries lists the user's own names, and the entries but for the keys that all share.
func listEntries[T any](b *bytes.Buffer, heading string, entries []spec.Entry[T], own []string, shared ...string) {
	fmt.Fprintln(b, heading)
	w := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	for _, name := range own {
		fmt.Fprintf(w, "  %s\tthis program's own\n", tables.Printable(name))
	}
	for _, e := range entries {
		fmt.Fprintf(w, "  %s\t%s\n", e.Name, e.Summary)
		for _, o := range e.Options {
			if slices.Contains(shared, o.Key) {
				continue
			}
			help := o.Help
			if len(o.Choices) > 1 {
				help += ": " + strings.Join(o.Choices, ", ")
			}
			if len(o.Aliases) > 0 {
				help += " (also " + strings.Join(o.Aliases, "=, ") + "=)"
			}
			fmt.Fprintf(w, "    %s=%s\t  %s\n", o.Key, o.Default, help)
		}
	}
	w.Flush()
}

func (a *app) listScenarios(b *bytes.Buffer) error {
	fmt.Fprintln(b, "Scenarios. The groups are all and nightly.")
	line := func(format string, args ...any) { fmt.Fprintln(b, tables.Printable(fmt.Sprintf(format, args...))) }
	for _, study := range a.studies {
		scenarios := study.Scenarios()
		plan, err := runners.NewPlan(scenarios...)
		if err != nil {
			return err
		}
		line("  %s: %s", study.Name, cmp.Or(scenarios[0].Summary, "no summary"))
		for _, s := range plan.Request() {
			line("    truths × estimators × metrics: %d × %d × %d; n = %d..%d; %d replicates",
				len(s.Truths), len(s.Estimators), len(s.Metrics), s.Sizes[0], slices.Max(s.Sizes), s.Replicates)
			for _, c := range s.Claims {
				subject, _ := c.Subject()
				text := reports.Describe(c, s)
				if subject.ExpectFalse {
					text += ", expected to be false"
				}
				line("    - %s [%s]", text, cmp.Or(subject.Source, "no source given"))
			}
		}
	}
	return nil
}
