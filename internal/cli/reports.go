package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"puppet-impact/internal/output/report"
	"puppet-impact/rules"
)

// destination is one report to write.
type destination struct{ format, file string }

func isStdout(file string) bool { return file == "" || file == "-" }

// addReportFlag is for the commands that call writeReport.
func (c *command) addReportFlag(flags *pflag.FlagSet) {
	flags.StringArrayVar(&c.reports, "report", nil, "also write the report as `FORMAT=FILE`; may be repeated")
}

// destinations refuses whatever would lose a report after the work is done.
func (c *command) destinations() ([]destination, error) {
	list := []destination{{c.format, c.output}}
	for _, given := range c.reports {
		format, file, _ := strings.Cut(given, "=")
		if file == "" {
			return nil, fmt.Errorf("--report %s names no file; write it as FORMAT=FILE", given)
		}
		list = append(list, destination{format, file})
	}
	for i, d := range list {
		if _, err := report.Lookup(d.format); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(list[:i], func(other destination) bool { return c.collide(d, other) }) {
			return nil, fmt.Errorf("--report %s=%s: another report goes there already", d.format, d.file)
		}
		dir := filepath.Dir(c.local(d.file))
		if !isStdout(d.file) {
			if _, err := os.Stat(dir); err != nil {
				return nil, fmt.Errorf("cannot write %s: there is no folder %s; make it first", d.file, dir)
			}
		}
	}
	return list, nil
}

// collide lets only GitHub's annotations share standard output, and only with the text that makes up a log.
func (c *command) collide(a, b destination) bool {
	if isStdout(a.file) && isStdout(b.file) {
		return min(a.format, b.format) != "github" || max(a.format, b.format) != "text"
	}
	return c.local(a.file) == c.local(b.file)
}

// writeReport writes a report as the flags say. It returns errFailed if the report fails.
func (c *command) writeReport(ctx context.Context, r *rules.Report) error {
	destinations, err := c.destinations()
	if err != nil {
		return err
	}
	for _, d := range destinations {
		format, _ := report.Lookup(d.format)
		options := report.Options{Color: c.color(d.file), Full: c.full, Brief: c.brief, Version: version()}
		if err := c.writeTo(ctx, d.file, publicFile, func(w io.Writer) error { return format(w, r, options) }); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(destinations, func(d destination) bool { return d.format == "github" }) {
		if err := c.addStepSummary(r); err != nil {
			return fmt.Errorf("cannot add to $GITHUB_STEP_SUMMARY: %w", err)
		}
	}
	if r.Fails() {
		return errFailed
	}
	return nil
}

func (c *command) addStepSummary(r *rules.Report) error {
	name := c.getenv("GITHUB_STEP_SUMMARY")
	if name == "" {
		return nil
	}
	// The empty line ends whatever the step has written before.
	summary := bytes.NewBufferString("\n")
	if err := report.WriteStepSummary(summary, r); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, publicFile)
	if err != nil {
		return err
	}
	_, err = summary.WriteTo(file)
	return errors.Join(err, file.Close())
}

// color reports whether what is written to a file may hold terminal colours.
func (c *command) color(file string) bool {
	return isStdout(file) && c.getenv("NO_COLOR") == "" && c.isTerminal(c.stdout)
}
