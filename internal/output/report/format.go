// Package report writes a report in each of the output formats.
package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/puppet/names"
	"puppet-impact/rules"
)

// Options say how a report is written.
type Options struct {
	// Color allows terminal colours.
	Color bool
	// Full lifts the caps on the lists of the text report, and on GitHub's annotations.
	Full bool
	// Brief reduces the text report to its verdict and its findings, unless Full is set.
	Brief bool
	// Version is that of the tool.
	Version string
}

// Format writes a report in one format.
type Format func(w io.Writer, r *rules.Report, options Options) error

var formats = map[string]Format{
	"text":     writeText,
	"json":     writeJSON,
	"sarif":    writeSARIF,
	"markdown": writeComment,
	"html":     writeHTML,
	"github":   writeGitHub,
	"gitlab":   writeGitLab,
}

// Names returns the names of the formats, sorted.
func Names() []string { return slices.Sorted(maps.Keys(formats)) }

// Lookup returns the format with a name.
func Lookup(name string) (Format, error) {
	format, ok := formats[name]
	if !ok {
		return nil, fmt.Errorf("unknown format %q: use one of %s", name, strings.Join(Names(), ", "))
	}
	return format, nil
}

// trialCommand is what to run on the canaries.
func trialCommand(i *rules.Impact) string {
	return "puppet agent --test --noop --environment " + cmp.Or(names.Environment(i.Head.Branch), "BRANCH")
}
