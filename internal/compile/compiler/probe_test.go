package compiler_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"puppet-impact/internal/base/coverage"
	"puppet-impact/internal/base/value"
	"puppet-impact/internal/catalog"
	"puppet-impact/internal/compile/compiler"
)

const subjectFile = "modules/m/manifests/init.pp"

// probeClass probes the class m, whose definition may be followed by other files. It tries to reach the word HERE.
func probeClass(t *testing.T, definition string, probe compiler.Probe) *compiler.ProbeResult {
	t.Helper()
	probe.Subject = compiler.Class
	probe.Name = "m"
	if at := strings.Index(definition, "HERE"); at >= 0 {
		probe.Reach = map[string][]coverage.Span{subjectFile: {{Start: at, End: at + 1}}}
	}
	n := node("n1")
	n.Facts = value.NewHash(value.Entry{Key: value.Str("kernel"), Value: value.Str("Linux")})
	return open(t, "-- "+subjectFile+" --\n"+definition, compiler.Options{}).Probe(t.Context(), n, probe)
}

// listed spells the native and Boundary resources of a catalog.
func listed(t *testing.T, result *compiler.Result) string {
	t.Helper()
	if result.Err != nil {
		return "error: " + result.Err.Message
	}
	var lines []string
	for _, r := range result.Catalog.Resources {
		if r.Kind == catalog.Native || r.Boundary {
			line := r.ShownRef()
			for _, param := range r.Params {
				line += " " + param.Name + "=" + value.Display(param.Value)
			}
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "; ")
}

func TestProbeMakesUpWhatItLacks(t *testing.T) {
	for definition, want := range map[string]string{
		`class m (Integer $p, $q = 1) { notify { n: message => [$p, $q] } }`:                                        "Notify[n] message=[(unknown: $p), 1]",
		`class m { notify { n: message => [$facts['rack']['row'], $::site, $m::o::v] } } class m::o {}`:             "Notify[n] message=[(unknown: $rack), (unknown: $site), (unknown: $m::o::v)]",
		`class m (String $p = undef) { notify { n: message => $p } }`:                                               "Notify[n] message=(unknown: $p)",
		`class m ($a, $b) { file { ["/${a}", "/${b}", "/${upcase($a)}"]: } }`:                                       "File[/(unknown: $a)]; File[/(unknown: $b)]; File[/(unknown 2: $a)]",
		`class m ($a) { notify { $a: } notify { n: require => Notify["${a}"] } }`:                                   "Notify[(unknown: $a)]; Notify[n] require=Notify['(unknown: $a)']",
		`class m (Hash $h) { $h.each |$k, $v| { notify { n: message => $v[x] } } }`:                                 "Notify[n] message=(unknown: $h)",
		`class m ($l) { notify { n: message => $l.map |$x| { "<${x}>" }.join } }`:                                   "Notify[n] message=<(unknown: $l)>",
		`class m ($h) { create_resources('m::d', $h) } define m::d ($p) { notify { "d ${title}": message => $p } }`: "Notify[d (unknown: $h)] message=(unknown: $h)",
		`class m ($u) { if $u { fail() } else { notify { n: } } }`:                                                  "Notify[n]",
		`class m ($u) { unless $u { return() } notify { n: } }`:                                                     "Notify[n]",
		`class m ($u) { case $u { a: { notify { a: } } default: { fail('a much longer arm') } } }`:                  "Notify[a]",
		`class m ($u) { if $u { notify { a: } } if !$u { notify { b: } } }`:                                         "Notify[a]",
		`class m { unless defined(Class[other]) { fail() } @notify { v: } Package[p] ~> Notify[v] }`:                "Notify[v] subscribe=[Package['p']]",
	} {
		if got := listed(t, probeClass(t, definition, compiler.Probe{}).Result); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", definition, got, want)
		}
	}
}

func TestMainManifestsOnlySetUpAProbe(t *testing.T) {
	f := open(t, `$bad = 1 / 0
if true { $top = 1 include gone notify { other: } }
Notify { name => x }
node default { fail() }
class m { notify { n: message => $top } }`, compiler.Options{})
	got := listed(t, f.Probe(t.Context(), node("n1"), compiler.Probe{Subject: compiler.Class, Name: "m"}).Result)
	if want := "Notify[n] message=1 name=x"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestProbeOfAClassThatItsParentDeclares(t *testing.T) {
	result := probeClass(t, `class m inherits m::base { notify { n: } } class m::base { class { 'm': } }`, compiler.Probe{})
	if got := listed(t, result.Result); got != "Notify[n]" {
		t.Errorf("got %s", got)
	}
}

func TestProbeEndsRecursionOnUnknowns(t *testing.T) {
	result := probeClass(t, `class m ($tree) { notify { n: message => m::depth($tree) } m::dir { $tree: } }
define m::dir { if $title != '/' { m::dir { upcase($title): } } notify { $title: } }
-- modules/m/functions/depth.pp --
function m::depth($node) { if $node =~ Hash { 1 + m::depth($node['next']) } else { 0 } }`, compiler.Probe{})
	if got, want := listed(t, result.Result), "Notify[n] message=(unknown: $tree); Notify[(unknown: $tree)]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestProbeKeepsGoingWithoutMainManifestsThatDoNotLoad(t *testing.T) {
	f := open(t, "class twice {} class twice {}\n-- "+subjectFile+" --\nclass m { notify { n: } }", compiler.Options{})
	probe := compiler.Probe{Subject: compiler.Class, Name: "m", KeepGoing: true}
	if got := listed(t, f.Probe(t.Context(), node("n1"), probe).Result); got != "Notify[n]" {
		t.Errorf("got %s", got)
	}
}

func TestPreconditions(t *testing.T) {
	f := open(t, `$top = 1
class m { stub::thing { "x${pre}": } }
-- spec/pre.pp --
$pre = $top + 1
notify { first: }
define stub::thing { notify { $title: } }
`, compiler.Options{})
	probe := compiler.Probe{Subject: compiler.Class, Name: "m", Preconditions: []string{"spec/pre.pp"}}
	if got, want := listed(t, f.Probe(t.Context(), node("n1"), probe).Result), "Notify[first]; Notify[x2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	probe.Preconditions = nil
	if err := f.Probe(t.Context(), node("n1"), probe).Err; err == nil || err.Code != compiler.UnknownType {
		t.Errorf("without the preconditions: %v", err)
	}
}

func TestProbeReachesTheEdit(t *testing.T) {
	for _, body := range []string{
		`if $u { notice('the longer of the two arms') } else { notify { 'HERE': } }`,
		`if $u == a { notice('the longer of the two arms') } elsif $u == b and !$v { notify { 'HERE': } }`,
		`case $u { a: { notice('the longer of the two arms') } /b/: { notify { 'HERE': } } }`,
		`case $u { a, b: { notice('the longer of the two arms') } default: { notify { 'HERE': } } }`,
		`notify { $u ? { a => 'the longer of the two arms', b => 'HERE' }: }`,
		`if $u { notice(1) } unless $u { notify { 'HERE': } }`,
		`if $u == a { notice(1) } case $u { a: {} b: { notify { 'HERE': } } }`,
		`if $u { notice(1) } if $u == undef { notify { 'HERE': } }`,
		`$u.each |$x| { if $x['on'] != true { notify { 'HERE': } } }`,
		`$u.then |$x| { notify { 'HERE': } }`,
		`if $off { notify { 'HERE': } }`,
	} {
		result := probeClass(t, "class m ($u, $v, $off = false) { "+body+" }", compiler.Probe{UnknownParameters: true})
		if got := listed(t, result.Result); got != "Notify[HERE]" || !result.Forced {
			t.Errorf("%s: got %s", body, got)
		}
	}
}

func TestChoicesCarryOverToAnotherRevision(t *testing.T) {
	head := probeClass(t, `class m ($u, $t) { notify { upcase($t): } case $u { b: { notify { $t: message => 'HERE' } } default: {} } }`, compiler.Probe{})
	base := probeClass(t, `class m ($u, $t) { if $u == a { notify { 'by far the longest arm': } } elsif $u == b { notify { $t: } } }`, compiler.Probe{Choices: head.Choices})
	if got, want := listed(t, base.Result), "Notify[(unknown 2: $t)]"; got != want || !strings.Contains(listed(t, head.Result), want) {
		t.Errorf("the base has %s, and the head %s", got, listed(t, head.Result))
	}
}

func TestCertaintyOfAnError(t *testing.T) {
	for body, want := range map[string]bool{
		`file { "/${u}": } file { "/${u}": }`:                                    true,
		`if $u { notify { a: } } notify { [b, b]: }`:                             true,
		`if $u { file { '/a': onwer => root } }`:                                 true,
		`if $u { include m::gone }`:                                              true,
		`notice(epp('m/gone.epp'))`:                                              true,
		`m::d { x: }`:                                                            true,
		`m::d { x: p => text }`:                                                  true,
		`if $u { notify { a: } } if $v { notify { a: } }`:                        false,
		`notice(epp("m/${kernel}.epp"))`:                                         false,
		`notice(inline_template('<%= @rack["row"] + @facts["rack"]["row"] %>'))`: false,
		`notice($facts.dig(rack)[row])`:                                          false,
		`m::d { x: p => $kernel }`:                                               false,
		`m::d { x: p => $text }`:                                                 false,
		`if $kernel == 'Linux' { fail() }`:                                       false,
	} {
		result := probeClass(t, "class m ($u, $v, $text = a) { "+body+" } define m::d (Integer $p) {}", compiler.Probe{})
		if result.Err == nil || result.Certain != want {
			t.Errorf("%s: %v is certain: %v", body, result.Err, result.Certain)
		}
	}
}

func TestProbeKeepsGoing(t *testing.T) {
	result := probeClass(t, `class m (String $p = 1) { $a = 1 / 0 m::d { x: other => 1 } fail() notify { n: message => [$a, $p] } }
define m::d { notify { d: } }`, compiler.Probe{KeepGoing: true})
	if got, want := listed(t, result.Result), "Notify[n] message=[(unknown: $a), (unknown: $p)]; Notify[d]"; got != want || len(result.PassedOver) != 3 {
		t.Errorf("got %s, past %d errors", got, len(result.PassedOver))
	}
}

func TestProbeOtherSubjects(t *testing.T) {
	f := open(t, `-- modules/m/manifests/d.pp --
define m::d (Sensitive[String] $s, $port = 80) { file { "/etc/${name}": content => "${s.unwrap}:${port}" } }
-- modules/m/functions/f.pp --
function m::f (String $a, $b = 2) { "${a}/${b}" }
-- modules/m/templates/t.epp --
<% |$a, $b = 2| %><%= $a %>/<%= $b -%>
-- modules/m/templates/t.erb --
<%= @a %>/2<% -%>
`, compiler.Options{})
	for _, test := range []struct {
		subject    compiler.Subject
		name, want string
	}{
		{compiler.Define, "m::d", "File[/etc/(unknown: $title)] content=(unknown: $s):80"},
		{compiler.Function, "m::f", "Function[m::f] result=(unknown: $a)/2"},
		{compiler.Template, "m/t.epp", "Function[m/t.epp] result=(unknown: $a)/2"},
		{compiler.Template, "m/t.erb", "Function[m/t.erb] result=(unknown: $a)/2"},
	} {
		if got := listed(t, f.Probe(t.Context(), node("n1"), compiler.Probe{Subject: test.subject, Name: test.name}).Result); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestMissingModuleIsABoundary(t *testing.T) {
	result := compile(t, `class { 'absent': port => 1 }
absent::site { a: root => '/a' }
absent_type { b: p => absent::f(1) }
[1, 2].each |$n| { absent::install("p${n}") }
-- hiera.yaml --
version: 5
-- data/common.yaml --
absent::port: 2
absent::user: www
absent::notify: true
other::key: 1
`)
	want := []string{
		"Class[Absent] port=1 absent::notify=true user=www",
		"Absent::Site[a] root=/a",
		"Absent_type[b] p=(unknown: module absent)",
		"Function[absent::install in Class[main]] calls=[[p1], [p2]]",
	}
	if diff := cmp.Diff(want, strings.Split(listed(t, result), "; ")); diff != "" {
		t.Error(diff)
	}
	if slices.ContainsFunc(result.Catalog.Resources, func(r *catalog.Resource) bool { return r.Kind == catalog.Native && !r.Boundary }) {
		t.Error("a resource of the missing module is not marked")
	}
}
