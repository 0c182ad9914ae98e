package compiler_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/compiler"
)

// large sets $text to 1 MiB, and $list to an array that takes 128 MiB when it is written out.
const large = `$text = 20.reduce('x') |$s, $n| { "${s}${s}" } $list = 7.reduce($text) |$a, $n| { [$a, $a] } `

func expectLimit(t *testing.T, result *compiler.Result, code, want string) {
	t.Helper()
	if err := result.Err; err == nil || err.Code != compiler.Limit || !strings.Contains(err.Message, want) {
		t.Errorf("%s: got %v, want a limit with %q", code, err, want)
	}
}

func TestLimits(t *testing.T) {
	for code, want := range map[string]string{
		`function f($n) { f($n + 1) } f(0)`:                                        "nest deeper",
		`class a inherits b {} class b inherits a {} include a`:                    "nest deeper",
		`$t = '<%= inline_epp($t) %>' $x = inline_epp($t)`:                         "nest deeper",
		`$x = 5000.reduce([]) |$a, $n| { [$a] }`:                                   "value nests",
		`$x = 5000.reduce(1) |$d, $n| { Deferred('f', [$d]) }`:                     "value nests",
		`$x = 64.reduce([1]) |$a, $n| { [$a, $a] }`:                                "value is larger",
		`$x = "` + strings.Repeat("${text}", 257) + `"`:                            "value is larger",
		`$x = "${[$list, $list, $list]}"`:                                          "value is larger",
		`$x = "${list}, ${list}"`:                                                  "value is larger",
		`$x = flatten($list, $list, $list)`:                                        "value is larger",
		`$x = inline_epp('<%= [$list, $list] %>')`:                                 "value is larger",
		`$b = Binary($text, '%s') $x = 9.reduce($b) |$a, $n| { [$a, $a] }`:         "value is larger",
		`$u = "${text}${generate('/a')}" 10.reduce($u) |$a, $n| { [$a, $a] }`:      "value is larger",
		`300.each |$n| { notify { "n${n}": message => $text } }`:                   "catalog is larger",
		`$x = 64.reduce(String) |$t, $n| { Tuple[$t, $t] }`:                        "build a type",
		`$x = String(Array(300), {Array => {format => '%a', separator => $text}})`: "build a string",
		`$x = inline_epp("` + strings.Repeat("${text}", 17) + `")`:                 "larger than the limit of 16 MiB",
		`9999999999.each |$n| { }`:                                                 "list of more",
		`$x = Array("${text}${text}${text}")`:                                      "list of more",
		`$x = sprintf('%2000000000d', 1)`:                                          "width",
		`$x = String(1, '%2000000000d')`:                                           "width",
	} {
		expectLimit(t, compile(t, large+code), code, want)
	}
}

func TestARequiredPatternThatCannotBeMatchedIsALimit(t *testing.T) {
	prelude := `type Slow = Pattern[/\A(?=(a+)+b)/] $text = '` + strings.Repeat("a", 80) + `' `
	for _, code := range []string{
		`class c(Slow $p) {} class { c: p => $text }`,
		`function f() >> Slow { $::text } f()`,
		`$x = lookup('absent', Slow, 'first', $text)`,
	} {
		expectLimit(t, compile(t, prelude+code), code, "Pattern type")
	}
}

func TestBudget(t *testing.T) {
	const endless = `2000.each |$a| { 2000.each |$b| { 2000.each |$c| { } } }`
	runtime.GC() // the live heap is that of the last collection
	for _, c := range []struct {
		code, want  string
		steps, heap int
	}{
		{code: endless, steps: 1000, want: "steps"},
		{code: large + `100.each |$n| { $x = $text =~ /y/ }`, steps: 20_000, want: "steps"},
		{code: `$x = inline_template('<% 100000.times { |n| n.to_s } %>')`, steps: 1000, want: "steps"},
		{code: large, heap: 1024, want: "memory"},
	} {
		f := open(t, c.code, compiler.Options{})
		f.Tighten(c.steps, c.heap)
		expectLimit(t, f.Compile(t.Context(), node("n1")), c.code, c.want)
	}
}

func TestEndlessLoopIsPaidForOnce(t *testing.T) {
	f := open(t, `$n = if $clientcert == small { 2 } else { 100 } 100.each |$a| { $n.each |$b| { } }`, compiler.Options{})
	f.Tighten(1000, 0)
	expectLimit(t, f.Compile(t.Context(), node("first")), "the first node", "steps")
	// With steps to spare, only the memory of the first node can stop the second.
	f.Tighten(1_000_000, 0)
	expectLimit(t, f.Compile(t.Context(), node("second")), "the second node", "steps")
	if err := f.Compile(t.Context(), node("small")).Err; err != nil {
		t.Errorf("a node with other inputs: %v", err)
	}
}

func TestRubyPastALimitIsUnknown(t *testing.T) {
	for _, code := range []string{
		`"x" * 10**12`, `2**(10**10)`, `Array.new(10**12)`, `f = ->(n) { f.(n + 1) }; f.(0)`,
		`("%2000000000d" % 1) rescue "rescued"`,
		`scope.call_function("new", [scope["type"], 9999999999]) rescue "rescued"`,
	} {
		if got := message(t, "$type = Array notify { n: message => inline_template('<%= "+code+" %>') }"); !value.HasUnknown(got) {
			t.Errorf("%s: got %s", code, value.Inspect(got))
		}
	}
}

func TestManyCollectorsFindTheSameWithinFewSteps(t *testing.T) {
	f := open(t, `
		define d { 10.each |$n| { @notify { "${title}-${n}": } } }
		300.each |$n| {
			d { "d${n}": tag => "t${n}" }
			if $n % 2 == 0 { Notify <| tag == "T${n}" |> } else { Notify <| title == "D${n}-3" |> }
		}
		Notify <| title == 'd1-5' |> { tag => 'late' }
		Notify <| tag == 'late' |> { message => 'found' }`, compiler.Options{})
	f.Tighten(100_000, 0)
	result := f.Compile(t.Context(), node("n1"))
	param(t, result, "Notify[d1-5]", "message")
	notifies := slices.DeleteFunc(result.Catalog.Resources, func(r *catalog.Resource) bool { return r.Type != "Notify" })
	if want := 150*10 + 150 + 1; len(notifies) != want {
		t.Errorf("%d are collected, want %d", len(notifies), want)
	}
}
