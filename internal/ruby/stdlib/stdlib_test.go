package stdlib

import (
	"errors"
	"os"
	"strings"
	"testing"

	"puppet-impact/internal/ruby"
	"puppet-impact/internal/ruby/parser"
)

func lines(t *testing.T, name string) []string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

// evaluate spells the outcome of an expression as testdata/record.rb does.
func evaluate(expression string) (outcome string) {
	file, err := parser.Parse(expression)
	if err != nil {
		return err.Error()
	}
	vm := ruby.New(nil)
	err = vm.Protect(func() { outcome = vm.Inspect(vm.Run(ruby.Compile("test", file))).Text() })
	if raised, ok := errors.AsType[*ruby.Error](err); ok {
		return "raises " + ruby.ClassOf(raised.Exception).Name()
	} else if err != nil {
		return "aborts: " + err.Error()
	}
	return outcome
}

func TestAgreesWithRuby(t *testing.T) {
	results := lines(t, "testdata/results.txt")
	for i, expression := range lines(t, "testdata/expressions.txt") {
		if got := evaluate(expression); got != results[i] {
			t.Errorf("%.70s\n got %s\nwant %s", expression, got, results[i])
		}
	}
}
