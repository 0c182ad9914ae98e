package all

import (
	"path"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/linttest"
	"puppet-impact/internal/puppet/environment"
	"puppet-impact/rules"
)

func TestExamples(t *testing.T) {
	for _, check := range Checks() {
		if rules.Family(check.ID) == "style" {
			continue // its own package runs its examples, each in a module's file
		}
		t.Run(check.ID, func(t *testing.T) {
			bad := append(analyzers.Example(check.Bad), txtar.File{Name: linttest.WholeFleet})
			good := analyzers.Example(check.Good)
			if len(linttest.Files(bad...).Lint(t, environment.Config{}, check).Findings) == 0 {
				t.Error("the bad example has no finding")
			}
			for _, f := range linttest.Files(slices.Concat(bad, good)...).Lint(t, environment.Config{}, check).Findings {
				t.Errorf("the good example has a finding at %s:%d: %s", f.File, f.Line, f.Message)
			}
		})
	}
}

// TestCases runs the rules of three families together, since a clean look-alike must pass them all.
func TestCases(t *testing.T) {
	linttest.Run(t, slices.DeleteFunc(Checks(), func(c *analyzers.Check) bool {
		return !slices.Contains([]string{"ordering", "undef", "hiera"}, rules.Family(c.ID))
	})...)
}

// FuzzLint looks for code that makes a rule panic, which the driver returns as an error.
func FuzzLint(f *testing.F) {
	for _, check := range Checks() {
		for _, file := range analyzers.Example(check.Bad) {
			if path.Ext(file.Name) == ".pp" {
				f.Add(string(file.Data), "<% if @a %><%= @b[0] %><% end %>")
			}
		}
	}
	f.Fuzz(func(t *testing.T, manifest, template string) {
		linttest.Repo{
			"manifests/site.pp":           manifest + "\nnotice(template('app/a.erb'))",
			"modules/app/templates/a.erb": template,
			"modules/app/templates/a.epp": template,
		}.Lint(t, environment.Config{}, Checks()...)
	})
}
