package rules

import (
	"math"
	"slices"
	"strings"
)

// Family returns the part of a rule's ID before the slash.
func Family(id string) string {
	family, _, _ := strings.Cut(id, "/")
	return family
}

// Suppressions are the "lint:ignore" comments of one file.
type Suppressions []suppression

type suppression struct {
	names       []string
	first, last int
}

// ParseSuppressions reads the control comments of a file in any language whose comments start with "#".
// After code, "# lint:ignore:NAME" covers that line. On a line of its own it covers all up to the matching
// "# lint:endignore", or the end of the file. NAME is a rule or a family; others are puppet-lint's.
func ParseSuppressions(text string) Suppressions {
	if !strings.Contains(text, "lint:ignore:") {
		return nil
	}
	var all Suppressions
	var open []int
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		number++
		before, _, _ := strings.Cut(line, "lint:")
		mark := strings.LastIndexByte(before, '#')
		if mark < 0 {
			continue
		}
		names, ends := controls(line[mark+1:])
		if ends && len(open) > 0 {
			all[open[len(open)-1]].last = number
			open = open[:len(open)-1]
		}
		if len(names) == 0 {
			continue
		}
		last := number
		if strings.Trim(line[:mark], " \t#<%-") == "" {
			last = math.MaxInt
			open = append(open, len(all))
		}
		all = append(all, suppression{names, number, last})
	}
	return all
}

// controls reads the directives at the start of a comment. What follows them is the reason.
func controls(comment string) (names []string, ends bool) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(comment, "%>", " ")) {
		name, ignores := strings.CutPrefix(word, "lint:ignore:")
		switch {
		case ignores:
			names = append(names, name)
		case word == "lint:endignore":
			ends = true
		default:
			return names, ends
		}
	}
	return names, ends
}

// Covers reports whether findings of a rule on a line are suppressed.
func (s Suppressions) Covers(rule string, line int) bool {
	return slices.ContainsFunc(s, func(s suppression) bool {
		return s.first <= line && line <= s.last && (slices.Contains(s.names, rule) || slices.Contains(s.names, Family(rule)))
	})
}
