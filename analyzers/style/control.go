package style

import (
	"slices"
	"strings"

	"puppet-impact/internal/puppet/syntax"
	"puppet-impact/rules"
)

// ignoredLines is the reach of one control comment.
type ignoredLines struct {
	checks      []string
	reason      string
	first, last int
}

// markIgnored applies the control comments among a file's comments to its problems.
//
// A check's plain name follows puppet-lint, where a block that is never closed ignores nothing.
// The names "style/NAME" and "style" follow the other rules, where such a block runs to the end of the file.
func markIgnored(problems []Problem, file *syntax.File, comments []syntax.Token) {
	if len(problems) == 0 || !strings.Contains(file.Text, "lint:ignore:") {
		return
	}
	ranges := readControlComments(file, comments)
	asRules := rules.ParseSuppressions(file.Text)
	for i := range problems {
		problem := &problems[i]
		if isSyntaxError(*problem) {
			continue
		}
		problem.Ignored = asRules.Covers(ruleID(problem.Check), problem.Line)
		for _, lines := range ranges {
			if lines.first <= problem.Line && problem.Line <= lines.last && slices.Contains(lines.checks, problem.Check.Name) {
				problem.Ignored = true
				problem.Reason = lines.reason
			}
		}
	}
}

func ruleID(check *Check) string { return "style/" + check.Name }

func readControlComments(file *syntax.File, comments []syntax.Token) []ignoredLines {
	var closed, open []ignoredLines
	for _, comment := range comments {
		line := file.Line(comment.Start)
		afterCode := strings.TrimSpace(file.Text[file.LineStart(line):comment.Start]) != ""
		words := strings.Fields(commentText(file.Source(comment)))
		control := ignoredLines{first: line, last: line}
		for ; len(words) > 0 && strings.HasPrefix(words[0], "lint:"); words = words[1:] {
			if name, ok := strings.CutPrefix(words[0], "lint:ignore:"); ok {
				control.checks = append(control.checks, name)
			} else if strings.HasPrefix(words[0], "lint:endignore") && len(open) > 0 {
				block := open[len(open)-1]
				open = open[:len(open)-1]
				block.last = line
				closed = append(closed, block)
			}
		}
		control.reason = strings.Join(words, " ")
		switch {
		case len(control.checks) == 0:
		case afterCode:
			closed = append(closed, control)
		default:
			open = append(open, control)
		}
	}
	return closed
}

// commentText returns a comment without its marks.
func commentText(comment string) string {
	if inner, ok := strings.CutPrefix(comment, "/*"); ok {
		return strings.TrimSuffix(inner, "*/")
	}
	return strings.TrimPrefix(comment, "#")
}
