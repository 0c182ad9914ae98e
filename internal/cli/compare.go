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

// judging holds the flags of every command that compares catalogs.
type judging struct {
	noise  noise
	failOn string
}

func (j *judging) addFlags(flags *pflag.FlagSet) {
	j.noise.addFlags(flags)
	flags.StringVar(&j.failOn, "fail-on", "", "exit with 1 if the verdict is `LEVEL` or worse")
}

func (j *judging) threshold() (level rules.Level, _ error) {
	if err := level.UnmarshalText([]byte(j.failOn)); err != nil && j.failOn != "" {
		return level, fmt.Errorf("--fail-on: %w", err)
	}
	return level, nil
}

// failIfReached applies --fail-on.
func (c *command) failIfReached(j *judging, report *rules.Report) error {
	level, err := j.threshold()
	if err != nil || j.failOn == "" || report.Level < level {
		return err
	}
	c.tell("the verdict is %s, and --fail-on is %s", report.Level, level)
	return errFailed
}

// compare runs a pairing as the flags and the settings say.
func (c *command) compare(ctx context.Context, j *judging, settings *settings.Settings, p *change.Pairing) (*rules.Report, error) {
	if _, err := j.threshold(); err != nil {
		return nil, err
	}
	ignores, err := j.noise.ignores()
	if err != nil {
		return nil, err
	}
	bar := c.newProgress()
	defer bar.clear()
	p.Ignore = slices.Concat(change.Noise(settings), ignores)
	p.Jobs = c.jobs
	p.Progress = func(done, total int) { bar.update("comparing", done, total) }
	return change.Compare(ctx, p)
}

// conclude writes the report of a pairing, and ends the run as that calls for.
func (c *command) conclude(ctx context.Context, j *judging, report *rules.Report) error {
	if err := c.writeReport(ctx, report); err != nil {
		return err
	}
	return c.verdictOf(j, report)
}

// verdictOf also fails a node that compiles on neither side, since that was not compared.
func (c *command) verdictOf(j *judging, report *rules.Report) error {
	if broken := report.Nodes.AlreadyBroken; len(broken) > 0 {
		c.tell("neither side has a working catalog for %s", humanize.Nodes(broken, 3))
		return errFailed
	}
	if report.Fails() {
		return errFailed
	}
	return c.failIfReached(j, report)
}
