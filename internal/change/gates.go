package change

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/rules"
)

// Gates are what the user wants to fail a check, beside errors.
type Gates struct {
	FailOn rules.FailOn
	// ExpectNoOp fails a change unless it is proven to alter no catalog.
	ExpectNoOp bool
}

// failed returns the gates that a report does not pass. messages are those of the change's commits.
func (g *Gates) failed(report *rules.Report, messages []string) []rules.Gate {
	gates := g.FailOn.Failed(report)
	switch {
	case g.ExpectNoOp:
		return append(gates, rules.ExpectNoOp("--expect no-op", report)...)
	case claimNoOp(messages):
		return append(gates, rules.ExpectNoOp("Impact: no-op", report)...)
	}
	return gates
}

var noOpTrailer = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?im)^Impact[ \t]*:[ \t]*no-op[ \t]*$`) })

// claimNoOp reports whether every commit has the trailer. As in git, trailers are the last paragraph of a
// message, and never its first.
func claimNoOp(messages []string) bool {
	lacksTrailer := func(message string) bool {
		paragraphs := strings.Split(strings.TrimSpace(strings.ReplaceAll(message, "\r\n", "\n")), "\n\n")
		return len(paragraphs) < 2 || !noOpTrailer().MatchString(paragraphs[len(paragraphs)-1])
	}
	return len(messages) > 0 && !slices.ContainsFunc(messages, lacksTrailer)
}
