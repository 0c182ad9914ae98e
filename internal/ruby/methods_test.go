package ruby

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"puppet-impact/internal/base/parallel"
	"puppet-impact/internal/ruby/parser"
)

var samples = []string{
	`nil`, `true`, `0`, `2`, `-1`, `7`, `2.5`, `-0.5`, `(2**64)`, `""`, `"a"`, `"ab, c\n"`, `"é1"`, `"12"`, `:a`, `/a|(b)/`, `//`,
	`[]`, `[1, 2, 1]`, `["b", "a"]`, `[[1, 2], [3, nil]]`, `({})`, `({"a" => 1, b: [2]})`, `(1..3)`, `(1...-1)`, `("a".."c")`,
	`"ab".match(/a(x)?/)`,
}

// randomCalls returns calls of every public method of every sample, with arguments that mostly make no sense.
func randomCalls(t *testing.T, each int) (calls []string) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	for _, receiver := range samples {
		vm := New(nil)
		methods := map[string]*Method{}
		for k := range vm.ancestors(vm.Run(compileWith(t, parser.Parse, receiver)).dispatchClass()) {
			maps.Copy(methods, k.methods)
		}
		for _, name := range slices.Sorted(maps.Keys(methods)) {
			m := methods[name]
			spare := 2
			if m.most != Variadic {
				spare = m.most - m.least
			}
			for i := 0; i < each && m.visibility == public; i++ {
				args := []string{fmt.Sprintf(":%q", name)}
				for range m.least + random.IntN(spare+1) {
					args = append(args, pick(samples...))
				}
				block := pick("", "", "", " { |x| x }", " { |x, y| y }", " { 1 }", " { nil }")
				calls = append(calls, fmt.Sprintf("x = %s; [x.public_send(%s)%s, x]", receiver, strings.Join(args, ", "), block))
			}
		}
	}
	return calls
}

func TestNoCallPanics(t *testing.T) {
	for _, source := range randomCalls(t, 3) {
		err := parallel.Guard(func() error {
			_, _ = run(t, source+".inspect", nil) // most of the calls raise
			return nil
		})
		if err != nil {
			t.Errorf("%s: %v", source, err)
		}
	}
}
