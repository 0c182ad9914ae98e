// Package report writes a report in each of the output formats.
package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"puppet-impact/impact"
	"puppet-impact/sarif"
)

// Options say how a report is written.
type Options struct {
	// Color allows terminal colours.
	Color bool
	// Full lifts the caps on the lists of the text report.
	Full bool
	// Version is that of the tool.
	Version string
}

// Format writes a report in one format.
type Format func(w io.Writer, r *impact.Report, options Options) error

var formats = map[string]Format{
	"text": writeText,
	"json": writeJSON,
	"sarif": func(w io.Writer, r *impact.Report, options Options) error {
		return sarif.Write(w, r, options.Version)
	},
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

func writeJSON(w io.Writer, r *impact.Report, _ Options) error {
	// File names and content need not be UTF-8.
	err := json.MarshalWrite(w, r, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, "\n")
	return err
}
