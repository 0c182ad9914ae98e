package drift

import (
	"testing"

	"puppet-impact/analyzers/linttest"
)

func TestRules(t *testing.T) { linttest.Run(t, Checks...) }
