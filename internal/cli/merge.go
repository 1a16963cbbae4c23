package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ratebench/ratebench/runners"
	"github.com/ratebench/ratebench/runners/slurm"
	"github.com/ratebench/ratebench/sim/store"
)

func (a *app) mergeCommand() *cobra.Command {
	var o output
	var out string
	var submission int
	c := &cobra.Command{
		Use:   "merge --out DIR SHARD...",
		Short: "Join the shards of a run, and report it",
		Long: `Join the directories that run --shard wrote into one ordinary run, and report it.
Shards are only read. Duplicates are ignored, and late shards can be merged into
the same directory. Shards with another seed, code or request are refused.`,
		Example: a.examples(`bench run headline --shard 1/2
bench run headline --shard 2/2
bench merge --out results/headline results/headline.shard-*`),
		RunE: func(c *cobra.Command, shards []string) error {
			if out == "" || len(shards) == 0 && submission == 0 {
				return errors.New("merge takes --out DIR, and the directories of the shards")
			}
			if err := o.check(); err != nil {
				return err
			}
			if submission != 0 {
				return a.mergeSubmission(c.Context(), out, submission, o)
			}
			return a.merge(c.Context(), out, shards, o)
		},
	}
	c.Flags().StringVar(&out, "out", "", "`directory` of the merged run")
	c.Flags().IntVar(&submission, "submission", 0, "merge the tasks of this Slurm submission of the directory")
	c.Flags().Lookup("submission").Hidden = true
	o.define(c.Flags())
	return c
}

func (a *app) merge(ctx context.Context, out string, shards []string, o output) error {
	shards = slices.DeleteFunc(shards, store.Unbegun)
	if len(shards) == 0 {
		return fmt.Errorf("%w: none of the shards has begun", runners.ErrIncomplete)
	}
	m, counts, err := readShards(shards)
	if err != nil {
		return err
	}
	if err := o.rules().Check(m.Request); err != nil {
		return err
	}
	dir, err := a.lockSettled(ctx, out)
	if err != nil {
		return err
	}
	defer dir.Close()
	if dir.Manifest != nil {
		if err := checkTarget(dir, m); err != nil {
			return fmt.Errorf("cannot merge into %s: %w; choose another directory", out, err)
		}
		m.AddScripts(dir.Manifest)
	}
	m.Shard, m.Command = store.Shard{}, wholeCommand(m.Command, out)
	added, err := dir.Absorb(m, shards...)
	if err != nil {
		return err
	}
	return a.reportMerged(dir, o, merged(added), counts, "run them, and merge again")
}

func merged(rows int) string { return fmt.Sprintf("%d new rows merged. ", rows) }

// readShards returns the first shard's manifest, with which the others agree, with
// the scripts of all; and the numbers of parts that they are of.
func readShards(shards []string) (first *store.Manifest, counts []int, err error) {
	for _, shard := range shards {
		m, err := store.ReadManifest(shard)
		if err != nil {
			return nil, nil, err
		}
		if first == nil {
			first = m
		}
		if err := first.Same(m); err != nil {
			return nil, nil, fmt.Errorf("cannot merge %s with %s: %w", shard, shards[0], err)
		}
		first.AddScripts(m)
		if m.Shard.Count > 0 && !slices.Contains(counts, m.Shard.Count) {
			counts = append(counts, m.Shard.Count)
		}
	}
	return first, counts, nil
}

// checkTarget returns why the run in dir cannot take shards of m, or nil.
func checkTarget(dir *store.Dir, m *store.Manifest) error {
	held := dir.Manifest
	switch err := m.Mixable(held); {
	case err != nil:
		return err
	case held.Shard.Count > 0:
		return fmt.Errorf("it is shard %s, and merging changes no shard", held.Shard)
	case held.Covers(m):
		return nil
	case !m.Covers(held):
		return m.Same(held)
	}
	// --keep checked another build's fits only in the cells of its own request.
	stored, err := store.Load(dir.Path, held, m.Request)
	if err != nil {
		return err
	}
	checked := store.Replicates(held.Request)
	for cell, fits := range stored.Cells {
		if checked[cell] == 0 && slices.ContainsFunc(fits.Build, func(b uint16) bool { return b > 0 && stored.Builds[b-1].ID != m.Build.ID }) {
			return errors.New("it keeps fits that other code computed for these shards' request, and only `run` can check them")
		}
	}
	return nil
}

// wholeCommand returns the command that runs all of a shard's request, into out.
func wholeCommand(command []string, out string) (whole []string) {
	for i := 0; i < len(command); i++ {
		name, _, joined := strings.Cut(command[i], "=")
		if !slices.Contains([]string{"--shard", "--out", "--part-of"}, name) {
			whole = append(whole, command[i])
		} else if !joined {
			i++
		}
	}
	if whole == nil {
		return nil
	}
	return append(whole, "--out", out)
}

// reportMerged reports dir. If it is incomplete, the error names the missing
// cells, and the missing shards of a split into each of the counts.
func (a *app) reportMerged(dir *store.Dir, o output, done string, counts []int, remedy string) error {
	reportErr := a.report(dir, o, done)
	if !errors.Is(reportErr, runners.ErrIncomplete) {
		return reportErr
	}
	missing, err := runners.Missing(dir.Manifest, dir.Path)
	if err != nil {
		return err
	}
	var names []string
	for _, count := range counts {
		names = append(names, fmt.Sprintf("%s of %d", slurm.Ranges(runners.NewSplit(dir.Manifest.Request, count).Shards(missing)), count))
	}
	var text strings.Builder
	if len(names) > 0 {
		fmt.Fprintf(&text, "missing or unfinished shards: %s; %s. ", strings.Join(names, ", or "), remedy)
	}
	const most = 10
	cells := missing.Cells()
	fmt.Fprintf(&text, "Cells with missing replicates: %d", len(cells))
	for _, c := range cells[:min(len(cells), most)] {
		lacking := len(slices.DeleteFunc(slices.Clone(missing[c]), func(in bool) bool { return !in }))
		truth := c.Truth
		if c.Noise != "" {
			truth += " with noise " + c.Noise
		}
		fmt.Fprintf(&text, "\n  %s: %s of %s on %s, n = %d, lacks %d of %d", c.Scenario, c.Metric, c.Estimator, truth, c.N, lacking, len(missing[c]))
	}
	if len(cells) > most {
		fmt.Fprintf(&text, "\n  and %d more; see the column missing of summary.csv", len(cells)-most)
	}
	return fmt.Errorf("%w: %s", runners.ErrIncomplete, text.String())
}
