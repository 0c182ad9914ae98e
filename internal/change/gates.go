package change

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"puppet-impact/internal/base/secret"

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

func (r *Request) hasGates() bool {
	return r.Gates != Gates{} || claimNoOp(r.Workspace.Messages) || len(r.Workspace.Rules().Policies) > 0
}

// addGatesOfBase checks the change again under the settings of the base, and adds what fails only there. A
// change could otherwise pass a gate by adding a stub, or by pointing at other facts.
func addGatesOfBase(ctx context.Context, request Request, report *rules.Report) {
	former, err := checkUnderBaseSettings(ctx, request)
	if err != nil {
		report.Gates = append(report.Gates, rules.Gate{
			Name: "the settings of the base", Why: secret.Masked("the change edits the settings, and cannot be judged under the former ones: " + err.Error()),
		})
		return
	}
	for _, gate := range former.Gates {
		if !slices.ContainsFunc(report.Gates, func(failed rules.Gate) bool { return failed.Name == gate.Name }) {
			gate.Why += ", under the settings of the base"
			report.Gates = append(report.Gates, gate)
		}
	}
	for _, finding := range former.Findings {
		reported := slices.ContainsFunc(report.Findings, func(other rules.Finding) bool { return other.Fingerprint == finding.Fingerprint })
		if rules.Family(finding.Rule) == "policy" && !reported {
			finding.Message += " (under the settings of the base)"
			report.Findings = append(report.Findings, finding)
		}
	}
	sortFindings(report.Findings)
}

func checkUnderBaseSettings(ctx context.Context, request Request) (*rules.Report, error) {
	w, err := request.Workspace.UnderBaseSettings()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	request.Workspace = w
	request.Fleet = nil
	return checkOnce(ctx, request)
}
