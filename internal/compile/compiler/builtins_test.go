package compiler

import (
	"testing"

	"puppet-impact/internal/compile/functions"
	"puppet-impact/internal/puppet/builtin"
)

func TestTableOfFunctionsMatchesTheirCode(t *testing.T) {
	for _, name := range builtin.Names() {
		if (scopedFunction(name) == nil) == (functions.Find(name) == nil) {
			t.Errorf("%s must have code in exactly one place", name)
		}
	}
	for _, name := range functions.Names() {
		if !builtin.Exists(name) || builtin.TraitsOf(name).Has(builtin.Effects&^builtin.Fails) {
			t.Errorf("%s must be in the table, without effects", name)
		}
	}
}
