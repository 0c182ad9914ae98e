package all

import (
	"slices"
	"testing"

	"puppet-impact/analyzers"
	"puppet-impact/analyzers/linttest"
	"puppet-impact/internal/environment"
)

func TestExamples(t *testing.T) {
	for _, check := range Checks() {
		t.Run(check.ID, func(t *testing.T) {
			bad, good := analyzers.Example(check.Bad), analyzers.Example(check.Good)
			if len(linttest.Files(bad...).Lint(t, environment.Config{}, check).Findings) == 0 {
				t.Error("the bad example has no finding")
			}
			for _, f := range linttest.Files(slices.Concat(bad, good)...).Lint(t, environment.Config{}, check).Findings {
				t.Errorf("the good example has a finding at %s:%d: %s", f.File, f.Line, f.Message)
			}
		})
	}
}
