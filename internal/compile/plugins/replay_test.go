package plugins_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"puppet-impact/internal/base/caching"
	"puppet-impact/internal/base/files"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/compiler"
	"puppet-impact/internal/source/fleet"
)

// compileNumbered compiles a node whose facts $n and $deep depend on a number, and returns the message of Notify[result].
func compileNumbered(t *testing.T, c *compiler.Compiler, n int) string {
	t.Helper()
	number := value.Entry{Key: value.Str("n"), Value: value.Int(n)}
	deep := value.NewHash(number, value.Entry{Key: value.Str("kind"), Value: value.EmptyHash})
	if n == 1 {
		deep = value.NewHash(number, value.Entry{Key: value.Str("kind"), Value: value.Str("text")}, value.Entry{Key: value.Str("only1"), Value: value.Int(1)})
	}
	facts := value.NewHash(number, value.Entry{Key: value.Str("deep"), Value: deep})
	result := c.Compile(t.Context(), fleet.NewNode(fmt.Sprintf("node%d.example.com", n), facts))
	if result.Err != nil {
		return "error: " + result.Err.Error()
	}
	for _, r := range result.Catalog.Resources {
		if r.Title == "result" {
			return value.Display(r.Get("message"))
		}
	}
	return "no result"
}

// checkFleet compiles the nodes 0, 1, 2 and so on in several orders, so that each replays what the others recorded.
// Each must get what it wants, with the caches on and off.
func checkFleet(t *testing.T, repo map[string]string, want ...string) {
	t.Helper()
	check := func(backward bool) {
		c := compiler.New(environmentOf(repo, files.Access{}), compiler.Options{})
		for i := range 3 * len(want) {
			n := i % len(want)
			if backward {
				n = len(want) - 1 - n
			}
			if got := compileNumbered(t, c, n); got != want[n] {
				t.Errorf("compile %d, of node %d, with caches %t: got %s, want %s, from %q", i, n, caching.On(), got, want[n], repo)
				return
			}
		}
	}
	check(false)
	check(true)
	defer caching.TurnOff()()
	check(false)
}

func modernFunction(name, before, body string) map[string]string {
	return map[string]string{
		"modules/m/lib/puppet/functions/" + name + ".rb": before + "\nPuppet::Functions.create_function(:" + name + ") do\n" +
			"define_method(:" + name + ") do |*args|\n" + body + "\nend\nend",
	}
}

func joined(repos ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, repo := range repos {
		maps.Copy(all, repo)
	}
	return all
}

func site(code string) map[string]string { return map[string]string{"manifests/site.pp": code} }

// Node n calls a counter n times before the call whose result it uses.
func TestCountersAreNotReplayed(t *testing.T) {
	manifest := site("Array($n).each |$_| { count() }\nnotify { 'result': message => count() }")
	for _, counter := range []struct{ before, body string }{
		{"", "@n = (@n || 0) + 1"},
		{"", "eval('@n = (@n || 0) + 1')"},
		{"", "ERB.new('<%= $n = ($n || 0) + 1 %>').result(binding)"},
		{"", `send("instance_variable_#{'set'}", :@n, (send("instance_variable_#{'get'}", :@n) || 0) + 1)`},
		{"n = 0", "n += 1"},
		{"n = 0", "binding.eval('n += 1')"},
		{"seen = []", "(seen << 1).size"},
		{"SEEN = {'deep' => [+'']}", "(SEEN['deep'][0] << 'x').size"},
		{"SEEN = [[]].freeze", "(SEEN[0] << 1).size"},
		{"SEEN = []; SEEN << []", "(SEEN[0] << 1).size"},
		{"SEEN = Hash.new { |h, k| h[k] = 1 }", "SEEN[SEEN.size]; SEEN.size"},
		{"ALL = (1..9).each", "ALL.next"},
		{"POINT = Struct.new(:n).new(0)", "POINT.n += 1"},
		{"SEEN = Set.new", "(SEEN << SEEN.size).size"},
		{"module C; @@n = 0; def self.bump = @@n += 1; end", "C.bump"},
		{"module C; class << self; attr_accessor :n; end; end", "C.n = (C.n || 0) + 1"},
		{"def counter; n = 0; -> { n += 1 }; end; NEXT = counter", "NEXT.call"},
		{"", "n = (1..9).find { |i| !Object.const_defined?(\"N#{i}\") }; Object.const_set(\"N#{n}\", 1); n"},
		{"", "n = (1..9).find { |i| !''.respond_to?(\"n#{i}\") }; String.define_method(\"n#{n}\") { }; n"},
		{"", "self.class.instance_variable_set(:@n, (self.class.instance_variable_get(:@n) || 0) + 1)"},
		{"@n = 0; BUMP = -> { @n += 1 }", "BUMP.call"},
	} {
		checkFleet(t, joined(manifest, modernFunction("count", counter.before, counter.body)), "1", "2", "3")
	}
	checkFleet(t, joined(manifest, map[string]string{
		"modules/m/lib/puppet/parser/functions/count.rb": "Puppet::Parser::Functions.newfunction(:count, type: :rvalue) { |_| @n = (@n || 0) + 1 }",
	}), "1", "2", "3")
}

// Only node 1 calls write. All then call read, which writes nothing itself.
func TestReadersSeeWhatOthersWrote(t *testing.T) {
	manifest := site("if $n == 1 { write() }\nnotify { 'result': message => read() }")
	const library = "module Lib; LIST = [[]]; DIGEST = Digest::MD5.new; def self.word = 'old'; end"
	for _, c := range []struct{ load, write, read string }{
		{"", "$word = 'new'", "$word || 'old'"},
		{"WORD = 'new'", "", "defined?(WORD) ? WORD : 'old'"},
		{"class String; def upcase = 'new'; end", "", "'old'.upcase.downcase"},
		{"class Integer; def ^(other) = 'new'; end", "", "(1 ^ 1) == 0 ? 'old' : 'new'"},
		{"class Hash; def [](key) = 'new'; end", "", "{'a' => 'old'}['a']"},
		{"module Loud; def word = 'new'; end; String.include(Loud)", "", "''.respond_to?(:word) ? ''.word : 'old'"},
		{"module Lib; def self.word = 'new'; end", "", "Lib.word"},
		{"Lib::LIST[0] << 'new'", "", "Lib::LIST[0][0] || 'old'"},
		{"", "Lib::LIST[0] << 'new'", "Lib::LIST[0][0] || 'old'"},
		{"", "Lib::LIST.freeze", "Lib::LIST.frozen? ? 'new' : 'old'"},
		{"", "Lib::DIGEST << 'x'", "Lib::DIGEST.hexdigest.start_with?('d41d') ? 'old' : 'new'"},
		{"", "srand(1)", "Random.instance_variable_get(:@default) ? 'new' : 'old'"},
	} {
		repo := joined(manifest, map[string]string{"modules/m/lib/lib.rb": library},
			modernFunction("write", "require 'lib'\n"+c.load, c.write+"\nnil"), modernFunction("read", "require 'lib'", c.read))
		checkFleet(t, repo, "old", "new", "old")
	}
}

// The nodes differ only in what a recording that went by too little would miss.
func TestRecordingsCoverTheFactsThatWereRead(t *testing.T) {
	for code, want := range map[string][]string{
		"@facts['n']":                                     {"0", "1"},
		"scope['::facts'].fetch('n')":                     {"0", "1"},
		"@facts.dig('deep', 'n')":                         {"0", "1"},
		"@facts['deep'].key?('only1')":                    {"false", "true"},
		"@facts['deep'].size":                             {"2", "3"},
		"@facts['deep'].values.last":                      {"{}", "1"},
		"@facts['deep']['kind'].class":                    {"Hash", "String"},
		"@facts['deep'].to_json.size":                     {"17", "31"},
		"@facts['deep'].dup.delete('n')":                  {"0", "1"},
		"@facts['deep']['n']; @facts['deep'].keys.size":   {"2", "3"},
		"scope.call_function('length', [@facts['deep']])": {"2", "3"},
		"@trusted['certname']":                            {"node0.example.com", "node1.example.com"},
	} {
		checkFleet(t, joined(site("notify { 'result': message => template('m/t.erb') }"),
			map[string]string{"modules/m/templates/t.erb": "<%= " + code + " %>"}), want...)
	}
}

func TestRecordingsCoverTheContainer(t *testing.T) {
	const code = "define d ($p) { notify { 'result': message => ask() } }\n"
	ask := func(body string) map[string]string {
		return map[string]string{"modules/m/lib/puppet/parser/functions/ask.rb": "Puppet::Parser::Functions.newfunction(:ask, type: :rvalue) { |_| " + body + " }"}
	}
	checkFleet(t, joined(site(code+"d { \"t${n}\": p => 1 }"), ask("resource.to_s")), "D[t0]", "D[t1]")
	checkFleet(t, joined(site(code+"d { 't': p => $n }"), ask("resource[:p]")), "0", "1")
	checkFleet(t, joined(site(code+"d { 't': p => 1, tag => \"n${n}\" }"), ask("tags.include?('n1')")), "false", "true")
}

func withBackend(body, code string) map[string]string {
	return joined(site(code), modernFunction("backend", "", "key, options, context = args\ncontext.not_found if key == 'lookup_options'\n"+body), map[string]string{
		"hiera.yaml":       "{version: 5, hierarchy: [{name: own, lookup_key: backend, path: common.yaml}]}",
		"data/common.yaml": "{a: 'a%{n}', b: [b]}",
	})
}

func TestBackendsKeepTheirCaches(t *testing.T) {
	const code = "if $n == 1 { lookup('a') }\nnotify { 'result': message => lookup('b') }"
	const data = "data = context.cached_file_data(options['path']) { |text| YAML.safe_load(text) }\n"
	for body, want := range map[string][]string{
		"context.cache(:n, (context.cached_value(:n) || 0) + 1)":                                                                         {"1", "2", "1"},
		"context.cache(key, 1); context.cache_has_key('a')":                                                                              {"false", "true", "false"},
		"context.cache(key, 1); all = []; context.cached_entries { |k, _| all << k }; all":                                               {"[b]", "[a, b]", "[b]"},
		"list = context.cached_value(nil) || context.cache(nil, []); (list << key).dup":                                                  {"[b]", "[a, b]", "[b]"},
		data + "context.interpolate(data['a'])":                                                                                          {"a0", "a1", "a2"},
		data + "data['b'] << 'more' if key == 'a'; data['b']":                                                                            {"[b]", "[b, more]", "[b]"},
		data + "key == 'a' ? context.cache(1, data) : context.cached_value(1).equal?(data)":                                              {"false", "true", "false"},
		data + "key == 'a' ? context.cache(1, data['b']) : (context.cached_value(1)&.push(2); data['b'])":                                {"[b]", "[b, 2]", "[b]"},
		"key == 'a' ? context.cache(1, []) + context.cache(2, []) : (context.cached_value(1)&.push(2); context.cached_value(2).inspect)": {"nil", "[]", "nil"},
	} {
		checkFleet(t, withBackend(body, code), want...)
	}
}

// The first lookup records a miss, which the second may replay only if the backend's use of the key allows it.
func TestBackendsTellKeysApart(t *testing.T) {
	const code = "lookup('first', undef, undef, 0)\nnotify { 'result': message => lookup(['a', 'b', 'c'][$n], undef, undef, 'none') }"
	for body, want := range map[string][]string{
		"context.not_found unless {'b' => 1}.key?(key); key":                      {"none", "b", "none"},
		"context.not_found unless has({'b' => 1}, key); key":                      {"none", "b", "none"},
		"data = YAML.safe_load('{a: 1}'); data['c'] = 2; data.key?(key)":          {"true", "false", "true"},
		"data = YAML.safe_load('{a: 1, b: 2}'); data.delete('a'); data.key?(key)": {"false", "true", "false"},
		"{b: 1}.key?(key)": {"false", "false", "false"},
		"context.cache('c', 1); context.cache_has_key(key)": {"false", "false", "true"},
		"{'a' => 1}.key?(copy = key); copy":                 {"a", "b", "c"},
		"['b'].include?(key)":                               {"false", "true", "false"},
		"[key].join":                                        {"a", "b", "c"},
		"listed(key)":                                       {"[a]", "[b]", "[c]"},
		"[1].map { key }":                                   {"[a]", "[b]", "[c]"},
		"binding.local_variable_get(:key)":                  {"a", "b", "c"},
		"case 'b' when key then 1 else 2 end":               {"2", "1", "2"},
		"shout(key); {'B' => 1}.key?(key)":                  {"false", "true", "false"},
		"last = $last; $last = -> { has({'first' => 1}, key) }; last ? last.call : 'none'": {"true", "true", "true"},
	} {
		repo := withBackend("", code)
		repo["modules/m/lib/puppet/functions/backend.rb"] = `Puppet::Functions.create_function(:backend) do
			def has(hash, name) = hash.include?(name)
			def listed(*names) = names
			def shout(name) = name.upcase!
			def backend(key, options, context)
				context.not_found if {'lookup_options' => 1}.key?(key)
				` + body + "\nend\nend"
		checkFleet(t, repo, want...)
	}
}

func TestBackendsThatRefuseSomeKeys(t *testing.T) {
	repo := withBackend("", "lookup('first')\nnotify { 'result': message => lookup(['a', 'b'][$n]) }")
	repo["modules/m/lib/puppet/functions/backend.rb"] = `Puppet::Functions.create_function(:backend) do
		dispatch(:one) { param 'Enum[a, first]', :key; param 'Hash', :options; param 'Any', :context }
		dispatch(:two) { param 'String', :key; param 'Hash', :options; param 'Any', :context }
		def one(key, options, context) = 1
		def two(key, options, context) = {'lookup_options' => 1}.key?(key) ? context.not_found : 2
	end`
	checkFleet(t, repo, "1", "2")
}

// Allocations count the work without a clock. Each turn of these loops makes a string.
func TestSlowRubyIsPaidForOnce(t *testing.T) {
	const slow = "100_000.times { |i| i.to_s }\n"
	const call = "notify { 'result': message => slow() }"
	for name, repo := range map[string]map[string]string{
		"function": joined(site(call), modernFunction("slow", "", slow+"1")),
		"library": joined(site(call), modernFunction("slow", "require 'lib'", "Lib.work"),
			map[string]string{"modules/m/lib/lib.rb": "module Lib; WORDS = ['a']; def self.work\n" + slow + "WORDS[0]; end; end"}),
		"backend": withBackend("context.cache(key, context.cached_file_data(options['path']) {"+slow+"{'a' => 1} }[key])",
			"notify { 'result': message => lookup('a') }"),
		"backend with many keys": joined(withBackend("", "['a', 'b'].each |$k| { lookup(\"${k}${n}\", undef, undef, 0) }"), map[string]string{
			"modules/m/lib/puppet/functions/backend.rb": "Puppet::Functions.create_function(:backend) do\ndef backend(key, options, context)\n" +
				slow + "context.not_found unless {'z' => 1}.key?(key)\nend\nend",
		}),
		"one fact":     joined(site(call), modernFunction("slow", "", slow+"closure_scope['facts']['deep'].key?('none')")),
		"endless loop": withTemplate("<%= @n %><% loop { 1.to_s * 200 } %>", ""),
	} {
		c := compiler.New(environmentOf(repo, files.Access{}), compiler.Options{})
		n := 0
		next := func() {
			n++
			if got := compileNumbered(t, c, n); strings.HasPrefix(got, "error") {
				t.Fatalf("%s: %s", name, got)
			}
		}
		next()
		if allocations := testing.AllocsPerRun(3, next); allocations > 60_000 {
			t.Errorf("%s: a later node takes %.0f allocations", name, allocations)
		}
	}
}
