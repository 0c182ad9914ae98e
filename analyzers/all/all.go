// Package all lists the linter's rules.
package all

import (
	"slices"
	"strings"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/deploy"
	"puppet-impact/analyzers/failure"
	"puppet-impact/analyzers/harm"
	"puppet-impact/analyzers/hiera"
	"puppet-impact/analyzers/ordering"
	"puppet-impact/analyzers/reference"
	"puppet-impact/analyzers/style"
	"puppet-impact/analyzers/undef"
	"puppet-impact/analyzers/unused"
	"puppet-impact/analyzers/wellformed"
	"puppet-impact/rules"
)

// Checks returns every check, sorted by ID.
func Checks() []*analyzers.Check {
	checks := slices.Concat(
		harm.Checks,
		hiera.Checks,
		ordering.Checks,
		deploy.Checks,
		failure.Checks,
		reference.Checks,
		style.Checks(),
		undef.Checks,
		unused.Checks,
		wellformed.Checks,
	)
	slices.SortFunc(checks, func(a, b *analyzers.Check) int { return strings.Compare(a.ID, b.ID) })
	return checks
}

// Rules returns the rule of every check, sorted by ID.
func Rules() []rules.Rule {
	var list []rules.Rule
	for _, check := range Checks() {
		list = append(list, check.Rule())
	}
	return list
}
