package compiler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/base/value"
	"puppet-impact/internal/compile/compiler"
)

func TestUnknownOriginIgnoresPosition(t *testing.T) {
	const use = `notify { n: message => "ip=${ip}" }`
	first := message(t, `$ip = generate('/bin/dig', 'a') `+use)
	moved := message(t, "\n\n$host = 'a'\n$ip = generate('/bin/dig', $host) "+use)
	other := message(t, `$ip = generate('/bin/dig', 'b') `+use)
	if !value.Identical(first, moved) || value.Identical(first, other) {
		t.Errorf("moved is the same: %v, other is the same: %v", value.Identical(first, moved), value.Identical(first, other))
	}
	if got, want := value.Display(first), "ip=(unknown: function generate)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBranchOnUnknown(t *testing.T) {
	const unknown = `$u = $servername == 'y' `
	const files = `
-- modules/m/files/a --
-- modules/m/templates/plain.epp --
<%= $u %>
-- modules/m/templates/includes.epp --
<% include other %>
`
	for code, want := range map[string]string{
		`if $u { $a = 1 } else { $a = 2 } notify { n: message => $a }`:                            "whole",
		`$a = $u ? { true => upcase('a'), default => 'b' }`:                                       "whole",
		`if $u { $a = lookup('k', String, first, 'x') }`:                                          "open",
		`class c { if $u { $a = lookup('k', String, first, 'x') } } include c`:                    "whole",
		`$a = $u ? { true => 1 }`:                                                                 "closed",
		`if $u { fail('no') }`:                                                                    "closed",
		`if $u { file { '/a': ensure => file } }`:                                                 "closed",
		`if $u { file { '/a': content => lookup('k') } }`:                                         "closed",
		`if $u { file { '/a': content => epp('m/plain') } }`:                                      "closed",
		`if $u { file { '/a': source => 'puppet:///modules/m/a' } }`:                              "closed",
		`notify { "${u}": }`:                                                                      "closed",
		`notify { n: tag => $servername }`:                                                        "closed",
		`if $u { include other }`:                                                                 "open",
		`if $u { notice(epp('m/includes')) }`:                                                     "open",
		`if $u { [a].each |$k| { notice(lookup($k)) } }`:                                          "open",
		`if $u { file { '/a': source => "puppet:///${u}" } }`:                                     "open",
		`puppetdb_query('nodes{}').each |$n| { include $n }`:                                      "open",
		`define d($needed) {} d { x: * => puppetdb_query('nodes{}')[0] }`:                         "open",
		`include absent::thing notify { n: message => $absent::thing::x, require => Service[x] }`: "open",
	} {
		result := compile(t, unknown+code+files)
		got := "whole"
		if result.Err != nil {
			t.Errorf("%s: %v", code, result.Err)
		}
		if slices.ContainsFunc(result.Skipped, func(s compiler.Skip) bool { return !s.Closed }) {
			got = "open"
		} else if len(result.Skipped) > 0 {
			got = "closed"
		}
		if got != want {
			t.Errorf("%s: the catalog is %s, want %s", code, got, want)
		}
	}
}

// In each source, the value in place of @ must decide the origin of the skip, and that in place of ~ must not.
func TestSkipDependsOnWhatItReads(t *testing.T) {
	const hiera = "\n-- hiera.yaml --\nversion: 5\n"
	for _, source := range []string{
		`$a = @ $b = ~ if $servername == 'y' { notify { n: message => $a } }`,
		`if $servername == 'y' { notify { n: message => lookup('a') } }` + hiera + "-- data/common.yaml --\na: @\nb: ~",
		`if $servername == 'y' { file { '/a': source => 'puppet:///modules/m/d' } }` + "\n-- modules/m/files/d/a --\n@\n-- modules/m/files/b --\n~",
		`$a = @ $b = ~ if $servername == 'y' { notify { epp('m/t'): } }` + "\n-- modules/m/templates/t.epp --\n<%= $a %>",
		`$a = @ $b = ~ if $servername == 'y' { class { other: p => $a } }`,
		`Notify { message => @ } File { mode => '1' } $b = ~ notify { $servername: }`,
	} {
		origin := func(read, unread string) value.Digest {
			result := compile(t, strings.NewReplacer("@", read, "~", unread).Replace(source))
			if result.Err != nil || len(result.Skipped) != 1 {
				t.Fatalf("%s: %v, with %d skips", source, result.Err, len(result.Skipped))
			}
			return result.Skipped[0].Origin
		}
		if origin("1", "1") != origin("1", "2") || origin("1", "1") == origin("2", "1") {
			t.Errorf("the origin follows the wrong value in %s", source)
		}
	}
}

func TestDefinedAfterSkippedCode(t *testing.T) {
	const skipped = "if $servername == 'a' { notify { x: } }\n"
	for code, want := range map[string]int{
		skipped + `if defined(Notify[x]) { notify { y: } }`:             2,
		skipped + `unless defined(Notify[x]) { notify { y: } }`:         1,
		skipped + `$has = defined(Notify[x]) if $has { notify { y: } }`: 2,
		`if defined(Notify[x]) { notify { y: } }`:                       0,
	} {
		if result := compile(t, code); result.Err != nil || len(result.Skipped) != want {
			t.Errorf("%s: %v, with %d skips, want %d", code, result.Err, len(result.Skipped), want)
		}
	}
}

func TestSkipSaysWhatWasSkipped(t *testing.T) {
	result := compile(t, `if $servername == 'a' { include one }
if $servername == 'a' { include two }
include "role::${servername}"
include absent::thing
define d {} d { "x-${servername}": }`)
	var got []string
	for _, skip := range result.Skipped {
		code := ""
		if skip.Kind == compiler.SkippedCode {
			code = skip.File.Source(skip.Code[0])
		}
		got = append(got, fmt.Sprintf("%d %s|%s|%s|%s", skip.Pos.Line, skip.Name, skip.Prefix, skip.Module, code))
	}
	want := []string{"1 |||{ include one }", "2 |||{ include two }", "3 include|role::||", "4 class absent::thing||absent|", "5 d|x-||"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhatIsKnownOfTheServer(t *testing.T) {
	for code, want := range map[string]string{
		`$servername`:                            "(unknown: $servername)",
		`$server_facts['serverip'] == $serverip`: "true",
		`$server_facts['environment']`:           "production",
		`$serverversion`:                         "8.(unknown: $serverversion)",
		`versioncmp($serverversion, '6.1.0')`:    "1",
		`versioncmp($serverversion, '8.5')`:      "(unknown: $serverversion)",
		`getvar('serverversion') ? { undef => none, default => versioncmp(getvar('serverversion'), '6.0') }`: "1",
		`$serverversion == '7.1.0'`:                                             "false",
		`$servername =~ String`:                                                 "true",
		`[$servername] =~ Array[Pattern[/a/]]`:                                  "(unknown: $servername)",
		`defined('$serverip6')`:                                                 "(unknown: $serverip6)",
		`$settings::confdir`:                                                    "(unknown: $settings::confdir)",
		`$settings::strict`:                                                     "error",
		`versioncmp($clientversion, '6.0')`:                                     "1",
		`versioncmp($clientversion, '7.0')`:                                     "(unknown: $clientversion)",
		`$clientversion`:                                                        "(unknown: $clientversion)",
		`$trusted['external']['tier']`:                                          "(unknown: $trusted['external'])",
		`$trusted['extensions']['pp_role']`:                                     "",
		`if true { $m = $servername =~ /(a)/ $1 }`:                              "(unknown: $servername)",
		`with() || { if $servername == 'a' { next(1) } 2 }`:                     "(unknown: $servername)",
		`file("${settings::environmentpath}/${environment}/modules/m/files/a")`: "text\n",
	} {
		if got := value.Display(message(t, "$v = "+code+" notify { n: message => \"${v}\" }\n-- modules/m/files/a --\ntext\n")); got != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func TestStatedServer(t *testing.T) {
	options := compiler.Options{
		ServerFacts:    map[string]value.Value{"servername": value.Str("pm"), "serverip6": value.Undef, "serverimplementation": value.Undef},
		ServerSettings: map[string]value.Value{"user": value.Str("pe")},
		Functions:      map[string]value.Value{"settings::group": value.Str("staff")},
	}
	const source = `notify { n: message => [$servername, $server_facts['servername'], defined('$serverip6'), $settings::user, $settings::group] }`
	result := open(t, source, options).Compile(t.Context(), node("n1"))
	if got, want := value.Display(param(t, result, "Notify[n]", "message")), "[pm, pm, false, pe, staff]"; got != want || result.Unknowns != nil {
		t.Errorf("got %s with the unknowns %v, want %s", got, result.Unknowns, want)
	}
}

func TestStatedEnvironmentPathLeadsToTheRepo(t *testing.T) {
	options := compiler.Options{ServerSettings: map[string]value.Value{"environmentpath": value.Str("/srv/code")}}
	const source = "$path = find_file('m/a') notify { n: message => [$path, file($path)] }\n-- modules/m/files/a --\ntext\n"
	got := value.Display(param(t, open(t, source, options).Compile(t.Context(), node("n1")), "Notify[n]", "message"))
	if want := "[/srv/code/production/modules/m/files/a, text\n]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBackendWithAnUnknownFolderIsAbsentData(t *testing.T) {
	result := compile(t, `notify { n: message => lookup('k') }
-- hiera.yaml --
version: 5
hierarchy: [{name: own, lookup_key: 'm::backend', path: '%{servername}'}]
-- data/ams/k.yaml --
-- modules/m/lib/puppet/functions/m/backend.rb --
Puppet::Functions.create_function(:'m::backend') do
  def backend(key, options, context)
    File.exist?("#{options['path']}/#{key}.yaml") ? 'found' : context.not_found
  end
end
`)
	if !value.HasUnknown(param(t, result, "Notify[n]", "message")) || len(result.AbsentData) != 1 {
		t.Errorf("the absent data is %v", result.AbsentData)
	}
}

func TestPartlyKnownExtensions(t *testing.T) {
	n := node("n1")
	n.Extensions = value.NewHash(value.Entry{Key: value.Str("pp_role"), Value: value.Str("web")})
	n.ExtensionsUnknown = true
	const source = `notify { n: message => [$trusted['extensions']['pp_role'], $trusted.get('extensions.pp_role'), $trusted.dig(extensions, pp_zone)] }`
	got := value.Display(param(t, open(t, source, compiler.Options{}).Compile(t.Context(), n), "Notify[n]", "message"))
	if want := "[web, web, (unknown: $trusted['extensions'])]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAssumptions(t *testing.T) {
	const prelude = "$any = $trusted['external']['x'] $text = $servername define d(Pattern[/a/] $p = a, String $s = a) {}\n"
	for code, want := range map[string]int{
		`notify { n: message => "${any} ${upcase($text)} ${$any == 1} ${String($any)}" }`: 0,
		`d { x: s => $text }`:                 0,
		`d { x: p => $text }`:                 1,
		`d { [x, y]: p => $text }`:            1,
		`d { x: s => $any, p => $any }`:       2,
		`$v = assert_type(Integer, $any)`:     1,
		`$v = assert_type(String, $text)`:     0,
		`$v = split($any, ',')`:               1,
		`$v = Integer($text)`:                 1,
		`$v = $any['k']`:                      1,
		`$v = $any + 1`:                       1,
		`$v = $any < 1`:                       1,
		`$v = $any =~ /a/`:                    1,
		`$v = $text =~ /a/`:                   0,
		`[$a, $b] = $any`:                     2,
		`$v = $serverip6`:                     1,
		`notify { n: require => $any }`:       1,
		`notify { ["a${text}", ab, ac, b]: }`: 2,
	} {
		result := compile(t, prelude+code)
		if result.Err != nil || len(result.Assumed) != want {
			t.Errorf("%s: %v, with %d assumptions, want %d", code, result.Err, len(result.Assumed), want)
		}
	}
	if err := compile(t, `define d(Sensitive[String] $p) {} d { x: p => $servername }`).Err; err == nil || err.Code != compiler.TypeMismatch {
		t.Errorf("unknown text as a Sensitive gives %v", err)
	}
}

func TestProgramReadsTheFilesThatItIsGiven(t *testing.T) {
	for _, call := range []string{
		`generate('/bin/yq', '/etc/puppetlabs/code/environments/production/data/a.yaml')`,
		`generate('/bin/sh', '-c', 'cat /etc/puppetlabs/code/environments/production/data/*.yaml | sort')`,
		`generate('/bin/yq', "--in=${settings::codedir}/environments/${environment}/data")`,
		`generate('/bin/yq', 'data/a.yaml')`,
		`generate('/etc/puppetlabs/code/environments/production/bin/show')`,
	} {
		output := func(read, unread int) value.Value {
			return message(t, fmt.Sprintf("notify { n: message => %s }\n-- data/a.yaml --\n%d\n-- b --\n%d\n-- bin/show --\ncat ../data/a.yaml\n", call, read, unread))
		}
		if !value.Identical(output(1, 1), output(1, 2)) || value.Identical(output(1, 1), output(2, 1)) {
			t.Errorf("the origin of %s follows the wrong file", call)
		}
	}
}

func TestStubs(t *testing.T) {
	stubs := compiler.Options{
		Functions: map[string]value.Value{"dns::a": value.Str("any")},
		Calls: []compiler.CallStub{
			{Function: "dns::a", Arguments: []value.Value{value.Str("db")}, Result: value.Str("exact")},
			{Function: "upcase", Arguments: []value.Value{value.Str("a")}, Result: value.Str("stubbed")},
		},
	}
	result := open(t, `notify { n: message => [dns::a(x), dns::a(x), dns::a(db), upcase(a), upcase(b)] }`, stubs).Compile(t.Context(), node("n1"))
	got := value.Display(param(t, result, "Notify[n]", "message"))
	if got != "[any, any, exact, stubbed, B]" || len(result.Assumed) != 1 || !slices.Equal(result.Stubbed, []string{"dns::a", "upcase"}) {
		t.Errorf("got %s, with %d assumptions and the stubs %v", got, len(result.Assumed), result.Stubbed)
	}
}

func TestQueriesAreRecordedWithoutAnAnswer(t *testing.T) {
	result := compile(t, `notice(puppetdb_query('nodes{}'), puppetdb_query('nodes{}'), puppetdb_query('facts{}'))`)
	if got := value.Display(value.NewArray(result.Queries...)); got != "[nodes{}, facts{}]" {
		t.Errorf("got %s", got)
	}
}

func TestRubyCannotTellWhatSkippedCodeDeclared(t *testing.T) {
	const skip = `if $servername == 'y' { notify { maybe: } } `
	const functions = `
-- modules/m/lib/puppet/parser/functions/defined_with_params.rb --
Puppet::Parser::Functions.newfunction(:defined_with_params, type: :rvalue) { |args| findresource(args[0]) ? true : false }
-- modules/m/lib/puppet/parser/functions/ensure_resource.rb --
Puppet::Parser::Functions.newfunction(:ensure_resource) do |args|
  function_create_resources(['notify', {'n' => {'message' => 'ensured'}}]) unless function_defined_with_params(['Notify[n]'])
end
`
	for code, want := range map[string]string{
		`notify { n: message => defined_with_params('Notify[maybe]') }`:                        "false",
		skip + `notify { n: message => defined_with_params('Notify[maybe]') }`:                 "(unknown: $servername)",
		skip + `notify { sure: } notify { n: message => defined_with_params('Notify[sure]') }`: "true",
		skip + `ensure_resource()`: "ensured",
	} {
		if got := value.Display(message(t, code+functions)); got != want {
			t.Errorf("%s: got %s, want %s", code, got, want)
		}
	}
}
