package failure

import (
	"testing"

	"puppet-impact/analyzers/linttest"
)

func TestCases(t *testing.T) { linttest.Run(t, Checks...) }
