package content

import (
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/harm/content/filesyntax"
	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/catalog"
	"puppet-impact/rules"
)

var malformed = analyzers.New(analyzers.Doc{
	ID:       "content/malformed",
	Severity: rules.Warning,
	Summary:  "A file that the agent would write breaks its format",
	Why: `The catalog compiles and the agent writes the file. Then its program fails to start, or passes over the bad line. The
rule reads the whole content as the node would get it: from a template, a served file or concat fragments, with its
secrets. The finding gives the line of that content and quotes none of it.

| Format | Files |
| --- | --- |
| JSON, YAML, TOML, XML | by extension |
| shell | a first line that names sh, dash or bash; else .sh |
| systemd | units, drop-ins and .conf files in systemd's folders |
| sudoers | /etc/sudoers and /etc/sudoers.d |
| crontab | /etc/crontab, /etc/cron.d and the users' crontabs; the last line needs its newline |

For a change, a file that was already malformed on the same node is not reported.`,
	Quiet: `Content with an unknown part, such as an eyaml value without its key, and content over 1 MiB. A concat target that may
have more fragments on the server. What may be a dialect, such as JSON with comments or a template for another tool, is
reported only where the file had the plain format before the change. The names and values of settings are not checked.`,
	Bad:  `file { '/etc/app.json': content => '{"port": 80,}' }`,
	Good: `file { '/etc/app.json': content => '{"port": 80}' }`,
}, func(pass *analyzers.Pass) {
	var checked checker
	eachUpdate(pass, func(node *analyzers.Node, u update) {
		format := filesyntax.Of(u.path, u.content, isDebian(node))
		if format == filesyntax.None || isSkippedByReader(node, u.path) {
			return
		}
		problem := checked.check(format, u.content)
		if problem == nil || u.resource.Type == catalog.ConcatFile && mayLackFragments(node) {
			return
		}
		if u.served == "" && pass.MayGetOtherParameters(node, u.resource) {
			return
		}
		formerly := filesyntax.Of(u.path, u.earlier, isDebian(node))
		wasJudged := u.earlier != "" && formerly != filesyntax.None
		if wasJudged && checked.check(formerly, u.earlier) != nil || !wasJudged && problem.MayBeDialect {
			return
		}
		pass.Report(malformedFinding(pass, node, u, format, problem))
	})
}, updates)

// mayLackFragments reports whether the server's catalog can have concat fragments that this one lacks.
func mayLackFragments(node *analyzers.Node) bool {
	return !node.Catalog.Whole || node.StandIn || slices.Contains(node.Collects, "Concat::Fragment") || slices.Contains(node.Collects, catalog.ConcatFragment)
}

func malformedFinding(pass *analyzers.Pass, node *analyzers.Node, u update, format filesyntax.Format, problem *filesyntax.Problem) analyzers.Finding {
	finding := u.finding(pass, node)
	finding.Key += " " + string(format)
	finding.Message = fmt.Sprintf("the content of %s is not valid %s", u.shown(), format)
	if problem.Line > 0 {
		finding.Message += fmt.Sprintf(" at its line %d", problem.Line)
	}
	if problem.Cause != "" {
		finding.Message += ": " + problem.Cause
	}
	finding.Remedy = "fix the text, or quote and escape the values that go into it"
	if u.served != "" && pass.Reports(u.served) {
		finding.Related = pass.AtLine(u.served, max(problem.Line, 1), 1).Related("the line in the served file")
		finding.Remedy = "fix " + u.served
	}
	return finding
}

// checker parses each distinct text once for the whole fleet. It keeps digests, and none of the texts.
type checker struct {
	problems trace.Memo[checkedText, *filesyntax.Problem]
}

type checkedText struct {
	format filesyntax.Format
	digest xxh3.Uint128
}

func (c *checker) check(format filesyntax.Format, text string) *filesyntax.Problem {
	if !caching.On() {
		return filesyntax.Check(format, text)
	}
	key := checkedText{format, xxh3.HashString128(text)}
	return c.problems.Get(trace.Untracked, key, func(*trace.Set) *filesyntax.Problem { return filesyntax.Check(format, text) })
}
