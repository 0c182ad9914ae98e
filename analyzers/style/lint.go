package style

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"puppet-impact/internal/puppet/syntax"
)

// File is a manifest, a plan or a YAML file to check.
type File struct {
	// Path has forward slashes. It should be absolute, since autoloader_layout needs the name of the
	// module's folder.
	Path string
	Text string
}

// IsYAML reports whether a file is data, which only legacy_facts reads.
func IsYAML(name string) bool { return path.Ext(name) == ".yaml" || path.Ext(name) == ".yml" }

// Problem is one finding of a check.
type Problem struct {
	Check *Check
	syntax.Span
	// Line and Column count from 1. The column counts characters, as puppet-lint's does.
	Line, Column int
	Message      string
	// Edits fix the problem, and may change a catalog. They are in the order of the text.
	// There are none where the fix needs a person.
	Edits []Edit
	// Ignored says that a control comment covers the problem, and Reason is the rest of that comment.
	Ignored bool
	Reason  string
	// Advisory marks a syntax error that puppet-lint does not notice, since it only splits a file into
	// tokens. It is worth telling, and must not fail a run.
	Advisory bool
	// Fixed is set by Fix.
	Fixed bool
}

// Edit replaces a span of the text.
type Edit struct {
	syntax.Span
	Text string
}

// Lint returns the problems of a file, check by check, the ignored ones included.
func Lint(file File, config *Config) []Problem {
	if IsYAML(file.Path) {
		return lintYAML(file, config)
	}
	p := &pass{source: read(file), config: config, check: syntaxCheck}
	p.reportSyntax()
	for _, check := range all {
		if config.Enabled(check) && !p.unreadable {
			p.check = check
			first := len(p.problems)
			check.run(p)
			slices.SortStableFunc(p.problems[first:], func(a, b Problem) int { return a.Start - b.Start })
		}
	}
	markIgnored(p.problems, p.File, p.comments)
	return p.problems
}

// reportSyntax reports the errors that leave the tree incomplete. Code that fails one of Puppet's static
// checks has a whole tree, and some of it is what the checks are there to explain.
func (p *pass) reportSyntax() {
	scannable := !p.unreadable && !slices.ContainsFunc(p.tokens, func(t syntax.Token) bool { return t.Kind == syntax.TokenError })
	for _, err := range p.errors {
		if err.Kind != syntax.Invalid {
			p.report(spanOf(err.Offset, err.End), "Syntax error ("+err.Message+")")
			p.problems[len(p.problems)-1].Advisory = scannable
		}
	}
}

// pass is the state of the checks on one file.
type pass struct {
	*source
	config   *Config
	check    *Check
	problems []Problem
}

func (p *pass) report(at syntax.Node, message string, edits ...Edit) {
	span := at.Range()
	p.problems = append(p.problems, Problem{
		Check: p.check, Span: span, Line: p.Line(span.Start), Column: p.column(span.Start), Message: message, Edits: edits,
	})
}

func replace(n syntax.Node, text string) Edit { return Edit{n.Range(), text} }

func insert(offset int, text string) Edit { return Edit{spanOf(offset, offset), text} }

func spanOf(start, end int) syntax.Span { return syntax.Span{Start: start, End: end} }

// column returns the column of an offset in characters, from 1.
func (s *source) column(offset int) int {
	return 1 + utf8.RuneCountInString(s.Text[s.LineStart(s.Line(offset)):offset])
}

// Fix returns the file's text after all fixes, and the problems of the text before. It leaves alone a
// file that has a syntax error, or that would have one afterwards.
func Fix(file File, config *Config) (string, []Problem) {
	// One fix can overlap another, or call for another: moving ensure can misalign the arrows.
	const maxRounds = 10
	problems := Lint(file, config)
	fixed := file
	remaining := problems
	for range maxRounds {
		text := applyEdits(fixed.Text, remaining)
		if text == fixed.Text || slices.ContainsFunc(remaining, isSyntaxError) {
			break
		}
		fixed.Text = text
		remaining = Lint(fixed, config)
	}
	if fixed.Text == file.Text || slices.ContainsFunc(remaining, isSyntaxError) {
		return file.Text, problems
	}
	for i := range problems {
		problems[i].Fixed = len(problems[i].Edits) > 0 && !problems[i].Ignored
	}
	return fixed.Text, problems
}

func isSyntaxError(p Problem) bool { return p.Check == syntaxCheck }

// applyEdits applies the fixes from the top of the text down, and leaves out those that overlap an earlier one.
func applyEdits(text string, problems []Problem) string {
	var fixes [][]Edit
	for _, problem := range problems {
		if len(problem.Edits) > 0 && !problem.Ignored {
			fixes = append(fixes, problem.Edits)
		}
	}
	slices.SortStableFunc(fixes, func(a, b []Edit) int { return cmp.Compare(a[0].Start, b[0].Start) })
	var out strings.Builder
	done := 0
	for _, edits := range fixes {
		if edits[0].Start < done {
			continue
		}
		for _, edit := range edits {
			out.WriteString(text[done:edit.Start])
			out.WriteString(edit.Text)
			done = edit.End
		}
	}
	return out.String() + text[done:]
}
