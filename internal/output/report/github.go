package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"puppet-impact/internal/base/humanize"
	"puppet-impact/internal/output/annotate"
	"puppet-impact/internal/output/outline"
	"puppet-impact/rules"
)

// A step keeps this many annotations of each kind, and drops the rest without a word.
const maxAnnotations = 10

var (
	annotationKinds = map[rules.Severity]string{rules.Error: "error", rules.Warning: "warning", rules.Note: "notice"}

	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace
)

// writeGitHub writes workflow commands: the verdict, then the annotations.
func writeGitHub(w io.Writer, r *rules.Report, options Options) error {
	set := annotate.New(r)
	var shown []rules.Finding
	counts := map[rules.Severity]int{rules.Note: 1, rules.Error: len(r.Gates)} // the verdict and the gates count too
	for _, f := range set.Findings {
		counts[f.Severity]++
		if options.Full || counts[f.Severity] <= maxAnnotations {
			shown = append(shown, f)
		}
	}
	verdict := annotate.Line(outline.Headline(r))
	for _, line := range caveats(r) {
		verdict += "\n" + annotate.Line(line)
	}
	if left := len(set.Findings) - len(shown); left > 0 {
		verdict += "\nGitHub has no room for " + humanize.Count(left, "more annotation") + ": see the summary of the job."
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "::notice title=puppet-impact::%s\n", escapeData(verdict))
	for _, gate := range r.Gates {
		fmt.Fprintf(out, "::error title=puppet-impact::%s\n", escapeData(annotate.Line("fails "+gate.Name+": "+gate.Why)))
	}
	for _, f := range shown {
		at := set.Span(f.Location)
		span := fmt.Sprintf("line=%d,endLine=%d", at.Line, at.EndLine)
		// GitHub refuses columns in a span of several lines.
		if at.Line == at.EndLine {
			span += fmt.Sprintf(",col=%d,endColumn=%d", at.Column, at.EndColumn)
		}
		fmt.Fprintf(out, "::%s file=%s,%s,title=%s::%s\n", annotationKinds[f.Severity],
			escapeProperty(annotate.Line(at.File)), span, escapeProperty(f.Rule), escapeData(annotate.Text(f)))
	}
	return out.Flush()
}
