package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/change"
	"puppet-impact/internal/project/settings"
	"puppet-impact/rules"
)

// verdictFlags are those of every command that compares catalogs.
type verdictFlags struct {
	noise noise
	gates change.Gates
}

func (v *verdictFlags) addFlags(flags *pflag.FlagSet) {
	v.noise.addFlags(flags)
	addFailOnFlag(flags, &v.gates.FailOn)
	flags.Func("expect", "with `no-op`, exit with 1 unless it is proven that no catalog changes, nor its order", func(word string) error {
		if word != "no-op" {
			return fmt.Errorf("only no-op can be expected, not %q", word)
		}
		v.gates.ExpectNoOp = true
		return nil
	})
}

func addFailOnFlag(flags *pflag.FlagSet, failOn *rules.FailOn) {
	flags.Var(failOn, "fail-on", "exit with 1 on any of `WHAT,...`: a level or worse, destroy, uncertain, findings (any warning)")
}

// compare compares two sets of catalogs as the flags and the settings say.
func (c *command) compare(ctx context.Context, flags *verdictFlags, chosen *settings.Settings, catalogs *change.CatalogComparison) (*rules.Report, error) {
	ignores, err := flags.noise.ignores()
	if err != nil {
		return nil, err
	}
	bar := c.newProgress()
	defer bar.clear()
	catalogs.Ignore = slices.Concat(change.Noise(chosen), ignores)
	catalogs.Gates = flags.gates
	catalogs.Workers = c.workers(bar, "comparing")
	return change.Compare(ctx, catalogs)
}

// conclude writes a report, and ends the run as the report calls for.
func (c *command) conclude(ctx context.Context, report *rules.Report) error {
	err := c.writeReport(ctx, report)
	c.tellGates(report)
	return err
}

// tellGates puts the reason for the exit status in the log, also where the report goes to a file.
func (c *command) tellGates(report *rules.Report) {
	for _, gate := range report.Gates {
		c.tell("%s: %s", gate.Name, gate.Why)
	}
}

// concludeCatalogs is conclude for two sets of catalogs.
func (c *command) concludeCatalogs(ctx context.Context, report *rules.Report) error {
	if err := c.conclude(ctx, report); err != nil {
		return err
	}
	return c.failIfNotCompared(report)
}

// failIfNotCompared fails a node that compiles on neither side.
func (c *command) failIfNotCompared(report *rules.Report) error {
	if broken := report.Nodes.AlreadyBroken; len(broken) > 0 {
		c.tell("neither side has a working catalog for %s", humanize.Nodes(broken, 3))
		return errFailed
	}
	return nil
}
