// Package report writes a report in each of the output formats.
package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"puppet-impact/internal/output/outline"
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
	"junit":    writeJUnit,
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

// trialCommand is what to run on the canaries. It is "" unless some branch holds the change, since an agent
// that is tried against another environment would show nothing.
func trialCommand(i *rules.Impact) string {
	if i.Head.Branch == "" || len(i.Canaries) == 0 {
		return ""
	}
	return "puppet agent --test --noop --environment " + names.Environment(i.Head.Branch)
}

// caveats returns what the proof lacks and what the set-up lacks, one line each.
func caveats(r *rules.Report) (lines []string) {
	if r.Impact != nil {
		lines = outline.ProofGaps(r)
	}
	if gap := outline.SetupGap(r); gap != "" {
		lines = append(lines, gap)
	}
	return lines
}
