package ruby

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"puppet-impact/internal/base/parallel"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/ruby/parser"
)

// scopeVars supplies instance variables as a template's scope does.
type scopeVars map[string]value.Value

func (s scopeVars) IVar(vm *VM, name string) Value {
	if v, ok := s[name[1:]]; ok {
		return vm.FromValue(v)
	}
	return nil
}

func compileWith(t testing.TB, parse func(string) (*parser.File, error), source string) *Program {
	t.Helper()
	file, err := parse(source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return Compile("test", file)
}

// testSteps keeps the cases that never end quick.
const testSteps = 300_000

func evaluate(vm *VM, p *Program, vars scopeVars) (result value.Value, err error) {
	err = vm.Protect(func() {
		vm.Spend(MaxSteps - testSteps)
		result = vm.ToValue(vm.RunAs(p, NewObject(ObjectClass, vars)))
	})
	return result, err
}

func run(t testing.TB, source string, vars scopeVars) (value.Value, error) {
	t.Helper()
	return evaluate(New(nil), compileWith(t, parser.Parse, source), vars)
}

func pair(key string, v value.Value) *value.Hash {
	return value.NewHash(value.Entry{Key: value.Str(key), Value: v})
}

func TestSecretsStayMarked(t *testing.T) {
	secret := value.SecretStr("hunter2")
	vars := scopeVars{"s": secret, "h": pair("k", secret)}
	for source, want := range map[string]string{
		`"a#{@s}b"`:                              "a*b",
		`"a" + @s + "b"`:                         "a*b",
		`(+"a") << @s << "b"`:                    "a*b",
		`["a", [@s], 1].join("-")`:               "a-*-1",
		`@h.map { |k, v| "#{k}=#{v}" }.join`:     "k=*",
		`@h.inspect`:                             `{"k"=>*}`,
		`format("%s:%9s", "a", @s)`:              "a:  *",
		`"a#{@s}".upcase`:                        "*",
		`s = "a#{@s}"; s.reverse!; s`:            "*",
		`s = +"ab"; s.insert(1, @s); s`:          "*",
		`"ab".sub("a") { @s }`:                   "*b",
		`"ab".sub("a", "a" => @s)`:               "*",
		`@s.split("t").join("-")`:                "*-*",
		`r = []; @s.each_char { r << _1 }; r[0]`: "*",
		`@s =~ /(h.)/; "<#{$1}>"`:                "<*>",
		`@s.match(/h./).to_s`:                    "*",
		`@s.to_sym.to_s`:                         "*",
		`:"#{@s}".inspect`:                       "*",
		`/#{@s}/.source`:                         "*",
		`[@s].pack("m0")`:                        "*",
		`@s.dup.b.encode("UTF-8")`:               "*",
		`@h.invert.keys.first`:                   "*",
		`(@s..@s).first(1)[0]`:                   "*",
		`Marshal.load(Marshal.dump(@h))["k"]`:    "*",
		`[@s, "plain"].sort.last.upcase`:         "PLAIN",
		`raise "bad: #{@s}"`:                     "bad: *",
		`Integer(@s)`:                            "invalid value for Integer(): *",
		`@s.nope`:                                "undefined method `nope' for *:String",
		`1.send(@s)`:                             "*1:Integer",
		`Object.const_get(@s.capitalize)`:        "*",
		`{}.fetch(@s)`:                           "key not found: *",
		`@h.freeze.clear`:                        `can't modify frozen Hash: {"k"=>*}`,
		`"a".match(/a/)[@s]`:                     "*",
	} {
		result, err := run(t, source, vars)
		got := fmt.Sprint(err)
		if err == nil {
			got = value.Display(result)
		}
		if got = strings.ReplaceAll(got, value.Mask, "*"); got != want {
			t.Errorf("%s gave %q, want %q", source, got, want)
		}
	}
}

func unknownVars(origin string) scopeVars {
	u := value.NewUnknown(&value.Cause{What: "dns"}, origin)
	return scopeVars{"u": u, "list": value.NewArray(value.Str("a"), u), "h": pair("k", u)}
}

func TestUnknownsFlow(t *testing.T) {
	origins := map[value.Digest]string{}
	for source, holes := range map[string]bool{
		`"a#{@u}b"`: true, `"x" + @u`: true, `@u + "y"`: true, `(+"z") << @u`: true, `@list.join(",")`: true,
		`@h.map { |k, v| "#{k}=#{v}" }.join`: true, `@list.inspect`: true, `"%s" % @u`: true,
		`@u.upcase`: false, `@u.downcase`: false, `@u.split(".")[0]`: false, `@u.split(".")[1]`: false, `@u[1..2]`: false,
		`1 + @u`: false, `"a#{@u}".strip`: false, `Integer(@u)`: false, `{"a" => 1}[@u]`: false, `Array(@u)`: false, `!@u`: false,
	} {
		var got [3]*value.Unknown
		for i, origin := range []string{"one", "one", "other"} {
			result, err := run(t, source, unknownVars(origin))
			got[i], _ = result.(*value.Unknown)
			if got[i] == nil {
				t.Fatalf("%s gave %v, %v", source, result, err)
			}
		}
		if got[0].Origin != got[1].Origin || got[0].Origin == got[2].Origin || origins[got[0].Origin] != "" {
			t.Errorf("%s: its origin does not follow its input and operation", source)
		}
		origins[got[0].Origin] = source
		if (got[0].Parts != nil) != holes || got[0].Cause.What != "dns" {
			t.Errorf("%s gave %+v", source, got[0])
		}
	}
}

func TestDecidingOnAnUnknownAborts(t *testing.T) {
	for _, source := range []string{
		`1 if @u`, `@u || 1`, `@u.nil? ? 1 : 2`, `case @u when String then 1 end`, `case "a" when @u then 1 end`, `@u.each { }`,
		`@list.sort`, `@list.include?("b")`, `@list.uniq`, `@list.compact`, `@list.flatten`, `{@u => 1}`, `a, b = @u`, `[*@u]`,
		`@u << 1`, `@u["a"] = 1`, `"a#{@u}".strip!`, `1 if "a#{@u}" == "a"`, `1 if "#{@u}".empty?`, `1 if @u =~ /a/`, `@u.is_a?(Array) && 1`,
		`@u =~ /(a)/; $1`, `[@u].each { |a, b| }`, `(1..@u).to_a`, `begin; 1 if @u; rescue Exception; 2; end`,
	} {
		var abort *Abort
		if result, err := run(t, source, unknownVars("one")); !errors.As(err, &abort) || abort.Unknown == nil || abort.Line != 1 {
			t.Errorf("%s gave %v, %#v", source, result, err)
		}
	}
}

func TestCannotRun(t *testing.T) {
	const steps, depth = "million steps", "nest too deeply"
	for source, reason := range map[string]string{
		"`true`": "running a program", `%x(true)`: "running a program", `system("true")`: "Kernel#system", `exec("true")`: "Kernel#exec",
		`Kernel.spawn("true")`: "spawn", `send(:open, "x")`: "Kernel#open", `method(:fork).call`: "Kernel#fork", `send(:eval, "1")`: "eval",
		`instance_eval("1")`: "evaluating", `load "x"`: "load", `require "socket"`: "require", `sleep 1`: "sleep", `exit`: "exit",
		`IO.read("x")`: "IO", `TCPSocket`: "TCPSocket", `Object.const_get(:Process)`: "Process", `defined?(Thread)`: "Thread", `$stdout`: "$stdout",
		`"a".crypt("ab")`: "String#crypt", `[].lazy`: "lazy", `Float::DIG`: "Float::DIG", `1i`: "1i", `(-2) ** 0.5`: "complex",
		`Object.new.to_s`: "address", `begin; "a".crypt("ab"); rescue Exception; 1; ensure return 2; end`: "crypt",

		`loop { }`: steps, `1 while true`: steps, `begin; raise; rescue; retry; end`: steps, `"a" * 10**12`: steps, `Array.new(10**10)`: steps,
		`s = +"a"; loop { s << s }`: steps, `a = [1]; loop { a += a }`: steps, `[][10**10] = 1`: steps, `"a".ljust(10**12)`: steps,
		`a = [1]; 99.times { a = [a, a] }; a.flatten`: steps, `a = [1]; 99.times { a = [a, a] }; a`: steps, `[1].pack("x9999999999")`: steps,
		`([0] * 99).product(*[[0] * 99] * 9)`: steps, `10 ** 10 ** 9`: "digits", `1 << 10**9`: "digits", `n = 3; loop { n *= n }`: "digits",
		`def m = m; m`: depth, `a = []; a << a; a.hash`: depth, `f = proc { f.() }; f.()`: depth, `def method_missing(*) = nope; nope`: depth,
		`def m = proc { return }; m.call`: "already returned",

		strings.Repeat("(", 50) + "Object" + strings.Repeat("::A ||= Object)", 50): "this large",
	} {
		var abort *Abort
		if _, err := run(t, source, nil); !errors.As(err, &abort) || !strings.Contains(abort.Reason, reason) {
			t.Errorf("%s gave %v, want an abort about %q", source, err, reason)
		}
	}
}

func TestErrorsNameTheTemplateLine(t *testing.T) {
	p := compileWith(t, parser.ParseERB, "a\n<%# two\nlines -%>\n<% [1].each do |i| -%>\n<%= i.nope %>\n<% end %>")
	var raised *Error
	if _, err := evaluate(New(nil), p, nil); !errors.As(err, &raised) || raised.File != "test" || raised.Line != 5 {
		t.Errorf("got %#v", err)
	}
}

func TestPuppetValuesAreNeverChanged(t *testing.T) {
	build := func() value.Value {
		return pair("a", pair("list", value.NewArray(value.Str("y"), value.Str("x"))))
	}
	vars := scopeVars{"h": build()}
	result, err := run(t, `@h["a"]["list"].sort!; @h["a"]["list"][0] << "!"; @h["b"] = 1; @h.inspect`, vars)
	if want := `{"a"=>{"list"=>["x!", "y"]}, "b"=>1}`; err != nil || value.Display(result) != want {
		t.Errorf("got %v, %v", result, err)
	}
	if !value.Identical(vars["h"], build()) {
		t.Errorf("the variable became %s", value.Inspect(vars["h"]))
	}
	if result, _ = run(t, `@h`, vars); result != vars["h"] {
		t.Error("a hash that was only passed on was converted")
	}
	vm := New(nil)
	err = vm.Protect(func() { vm.Call(vm.Call(vm.FromFrozenValue(build()), "[]", NewString("a")), "clear") })
	if err == nil || !strings.Contains(err.Error(), "frozen") {
		t.Errorf("changing a frozen value gave %v", err)
	}
}

func load(t *testing.T, source string) *Unit {
	vm := New(nil)
	if err := vm.Protect(func() { vm.Run(compileWith(t, parser.Parse, source)) }); err != nil {
		t.Fatal(err)
	}
	return vm.Share()
}

func TestNodesShareCodeButNotState(t *testing.T) {
	unit := load(t, `
		$log = []
		module Lib
		  SEEN = {"list" => []}
		  ALIAS = SEEN["list"]
		  @@n = 0
		  @name = +"a"
		  calls = 0
		  define_singleton_method(:count) { calls += 1 }
		  def self.work = [SEEN["list"] << 1, ALIAS.size, @@n += 1, @name << "b", count, count, $log << 1]
		end
		class String; def shout = upcase; end`)
	p := compileWith(t, parser.Parse, `
		before = ["a".size, defined?(Lib::NEW), 1.respond_to?(:extra), Lib.respond_to?(:extra)]
		String.class_eval { def size = 9 }
		Lib.const_set(:NEW, 1)
		Integer.include(Module.new { def extra = 1 })
		def Lib.extra = 1
		[before, Lib.work, "a".shout, "a".size, 1.extra].inspect`)
	var nodes sync.WaitGroup
	for range 8 {
		nodes.Go(func() {
			vm := New(nil)
			if !vm.Import(unit) {
				t.Error("a fresh VM refused the unit")
			}
			result, err := evaluate(vm, p, nil)
			if want := `[[1, nil, false, false], [[1], 1, 1, "ab", 1, 2, [1]], "A", 9, 1]`; err != nil || value.Display(result) != want {
				t.Errorf("got %v, %v", result, err)
			}
		})
	}
	nodes.Wait()
	if _, err := run(t, `"a".shout`, nil); err == nil {
		t.Error("a VM that did not import the unit sees its methods")
	}
}

func TestOverlappingUnitsAreRefused(t *testing.T) {
	first := load(t, `module X; A = 1; end`)
	second := load(t, `module X; B = 1; end`)
	apart := load(t, `module Y; end`)
	if vm := New(nil); !vm.Import(first) || vm.Import(second) || !vm.Import(first) || !vm.Import(apart) {
		t.Error("only the unit that opens the same module must be refused")
	}
}

func FuzzRun(f *testing.F) {
	for _, path := range caseFiles(f) {
		for _, c := range readCases(f, path) {
			if c.kind != "erb" {
				f.Add(c.source)
			}
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		file, err := parser.Parse(source)
		if err != nil {
			return
		}
		vm := New(nil)
		// Any error will do. A bug panics.
		_, _ = vm.Attempt(testSteps, nil, func() { vm.Inspect(vm.Run(Compile("fuzz", file))) })
	})
}

func TestBugIsNotUnsupportedRuby(t *testing.T) {
	file, err := parser.Parse("begin; bug; rescue Exception; 1; ensure 2; end")
	if err != nil {
		t.Fatal(err)
	}
	class := NewClass("Buggy", ObjectClass)
	class.Define("bug", 0, 0, func(_ *VM, _ Value, args []Value, _ *Proc) Value { return args[1] })
	vm := New(nil)
	err = parallel.Guard(func() error {
		return vm.Protect(func() { vm.RunAs(Compile("test", file), NewObject(class, nil)) })
	})
	if bug, ok := errors.AsType[*parallel.InternalError](err); !ok || !strings.Contains(bug.Panic, "vm_test.go") {
		t.Errorf("got %v, want an internal error that shows where it happened", err)
	}
}

func BenchmarkTemplate(b *testing.B) {
	p := compileWith(b, parser.ParseERB, `# <%= @name %>
<% @servers.sort.each do |server| -%>
server <%= server %><% if @options["burst"] %> iburst<% end %>
<% end -%>
<% unless @name.nil? || @name.empty? -%>
search <%= @servers.map { |s| s.split(".").last.upcase }.uniq.join(" ") %>
<% end -%>
`)
	vars := scopeVars{"name": value.Str("ntp"), "options": pair("burst", value.True), "servers": value.Strings(strings.Fields("d.org c.net b.org a.com"))}
	for b.Loop() {
		if _, err := evaluate(New(nil), p, vars); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkMethodCall(b *testing.B) {
	vm := New(nil)
	p := compileWith(b, parser.Parse, `def pick(a, b); return b if a.nil?; a; end; 1000.times { pick(nil, 1) }`)
	for b.Loop() {
		if _, err := evaluate(vm, p, nil); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/1000, "ns/call")
}

// BenchmarkBytes is the inner loop of a key derivation, in a VM that has added a method to a core class.
func BenchmarkBytes(b *testing.B) {
	vm := New(nil)
	p := compileWith(b, parser.Parse, `class String
		def ^(other)
			out = ''.encode('ASCII-8BIT')
			theirs = other.bytes.to_a
			bytes.each_with_index { |byte, i| out << (byte ^ theirs[i]) }
			out
		end
	end
	sum = key = "\xfe\x01".b * 10
	2.upto(1000) { sum = sum ^ key }`)
	for b.Loop() {
		if _, err := vm.Attempt(MaxSteps, NewWatch(nil), func() { vm.Run(p) }); err != nil {
			b.Fatal(err)
		}
	}
}
